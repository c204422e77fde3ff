! Prints each loop's name, a checksum of its results, and the nanoseconds of its fastest batch.
! The arguments are the number of batches, and how many elements to add to each length.
program main
  use iso_fortran_env, only: int32, int64
  use loops
  implicit none
  integer, parameter :: columns = 61, calls = 50
  character(*), parameter :: names(*) = [character(14) :: 'axpy', 'leaky', 'stencil', 'restrict', &
    'correlate', 'row_sums', 'count_between', 'any_above', 'largest_change', 'pivot']
  real, allocatable :: x(:), y(:), u(:, :), v(:, :)
  complex, allocatable :: a(:), b(:), c(:)
  real :: scalar
  integer :: n, rows, extra, loop, batch, batches, i
  integer(int64) :: start, finish, rate, best
  character(16) :: argument

  call get_command_argument(1, argument)
  read (argument, *) batches
  call get_command_argument(2, argument)
  read (argument, *) extra
  n = 4096 + extra
  rows = 64 + extra
  allocate (x(2 * n), y(n), u(rows, columns), v(rows, columns), c(n))
  call fill(x)
  u = reshape(x, shape(u))
  a = cmplx(x(1::2), x(2::2))
  b = cmplx(x(:n), x(n + 1:))

  do loop = 1, size(names)
    y = x(n + 1:)
    v = 0
    c = 0
    scalar = 0
    call run(loop)
    write (*, '(a, 1x, i0, 1x)', advance='no') trim(names(loop)), &
      checksum([y, v, real(c), aimag(c), scalar])
    best = huge(best)
    do batch = 1, batches
      call system_clock(start, rate)
      do i = 1, calls
        call run(loop)
      end do
      call system_clock(finish)
      best = min(best, finish - start)
    end do
    print '(f0.1)', 1d9 * best / rate / calls
  end do
contains
  subroutine run(loop)
    integer, intent(in) :: loop
    select case (names(loop))
    case ('axpy'); call axpy(0.5, x(:n), y)
    case ('leaky'); call leaky(x(:n), y)
    case ('stencil'); call stencil(rows, columns, u, v)
    case ('restrict'); call restrict(n, x, y)
    case ('correlate'); call correlate(n, a, b, c)
    case ('row_sums'); call row_sums(u, y(:rows))
    case ('count_between'); scalar = count_between(x(:n), -0.25, 0.5)
    case ('any_above'); scalar = merge(1, 0, any_above(x(:n), 1.0))
    case ('largest_change'); scalar = largest_change(x(:n), y)
    case ('pivot'); scalar = pivot(x(:n))
    end select
  end subroutine

  ! With the same numbers between -1 and 1 in each run.
  subroutine fill(values)
    real, intent(out) :: values(:)
    integer(int64) :: state
    integer :: i
    state = 1
    do i = 1, size(values)
      state = mod(state * 48271, 2147483647_int64)
      values(i) = state / 1073741824d0 - 1
    end do
  end subroutine

  integer(int64) function checksum(values)
    real, intent(in) :: values(:)
    integer :: i
    checksum = 0
    do i = 1, size(values)
      checksum = modulo(checksum * 31 + transfer(values(i), 0_int32), 1000000007_int64)
    end do
  end function
end program
