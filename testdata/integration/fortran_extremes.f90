! maxval, minloc and their kin skip NaNs, and take the first of equal elements.
! REQUIRES: flang
! UNSUPPORTED: asan, tsan
! RUN: %flang -O0 %s -o %t.scalar && %t.scalar > %t.expected
! RUN: %flang -O3 -fpass-plugin=%plugin -mllvm -vplan-options=force,check -Rpass=vplan %s -o %t 2>&1 \
! RUN:   | sort -t: -k2n | FileCheck %s
! RUN: %t | diff %t.expected -

subroutine extremes(n, m, x)
  integer :: n, m, at, at_2d(2)
  real :: x(n, m), largest, least_2d
  ! CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  largest = maxval(x(:, 1))
  ! CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  at = minloc(x(:, 2), dim=1)
  ! CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  least_2d = minval(x)
  ! CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}selection
  at_2d = maxloc(x)
  print *, largest, at, least_2d, at_2d
end subroutine

program main
  real :: x(203, 3), nan
  integer :: nans, i, j
  nan = transfer(-4194304, nan)
  ! One element in `nans` is a number.
  do nans = 1, 700, 3
    do j = 1, 3
      do i = 1, 203
        x(i, j) = sign(real(mod(i * 37 + j * nans, mod(nans, 50) + 1)), 1.0 - mod(i, 3))
        if (mod(i + 203 * j - 204, nans) /= mod(nans, 2) * (nans - 1)) x(i, j) = nan
      end do
    end do
    call extremes(203, 3, x)
  end do
end program
