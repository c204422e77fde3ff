CFLAGS = -O2

main: main.o search.o
