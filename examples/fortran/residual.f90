module residuals
  implicit none
contains
  logical function converged(x, tolerance)
    real, intent(in) :: x(:), tolerance
    converged = all(abs(x) < tolerance)
  end function
end module

program main
  use residuals
  implicit none
  real :: x(4000)
  integer :: steps

  call random_number(x)
  x(3000) = 1
  steps = 0
  do while (.not. converged(x, 0.001))
    x = x / 2
    steps = steps + 1
  end do
  print '(a, i0, a)', 'converged after ', steps, ' steps'
end program
