! Ten loops as Fortran programmers write them. They are compiled apart from their caller.
module loops
  implicit none
contains
  subroutine axpy(a, x, y)
    real, intent(in) :: a, x(:)
    real, intent(inout) :: y(:)
    y = y + a * x
  end subroutine

  subroutine leaky(x, y)
    real, intent(in), contiguous :: x(:)
    real, intent(out), contiguous :: y(:)
    where (x > 0)
      y = x
    elsewhere
      y = 0.01 * x
    end where
  end subroutine

  subroutine stencil(n, m, u, v)
    integer, intent(in) :: n, m
    real, intent(in) :: u(n, m)
    real, intent(inout) :: v(n, m)
    v(2:n-1, 2:m-1) = 0.25 * (u(1:n-2, 2:m-1) + u(3:n, 2:m-1) + u(2:n-1, 1:m-2) + u(2:n-1, 3:m))
  end subroutine

  subroutine restrict(n, fine, coarse)
    integer, intent(in) :: n
    real, intent(in) :: fine(2 * n)
    real, intent(out) :: coarse(n)
    coarse = 0.5 * (fine(1::2) + fine(2::2))
  end subroutine

  subroutine correlate(n, a, b, c)
    integer, intent(in) :: n
    complex, intent(in) :: a(n), b(n)
    complex, intent(out) :: c(n)
    c = a * conjg(b)
  end subroutine

  subroutine row_sums(a, sums)
    real, intent(in), contiguous :: a(:, :)
    real, intent(out), contiguous :: sums(:)
    sums = sum(a, dim=2)
  end subroutine

  integer function count_between(x, low, high)
    real, intent(in) :: x(:), low, high
    count_between = count(x > low .and. x < high)
  end function

  logical function any_above(x, limit)
    real, intent(in) :: x(:), limit
    any_above = any(x > limit)
  end function

  real function largest_change(x, y)
    real, intent(in) :: x(:), y(:)
    largest_change = maxval(abs(x - y))
  end function

  integer function pivot(x)
    real, intent(in) :: x(:)
    pivot = maxloc(abs(x), dim=1)
  end function
end module
