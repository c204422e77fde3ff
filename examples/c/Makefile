CFLAGS += $(shell pkg-config --cflags vplan)
LDLIBS += $(shell pkg-config --libs vplan)

vectorize: vectorize.c
