! Array syntax, assumed shapes and `do concurrent`, from flang.
! REQUIRES: flang
! RUN: %flang -O3 -fpass-plugin=%plugin -Rpass=vplan -S -emit-llvm %s -o - 2> %t.remarks | FileCheck %s
! RUN: grep -c 'vectorized loop (' %t.remarks | FileCheck %s --check-prefix=COUNT
! COUNT: {{^([4-9]|[1-9][0-9])$}}

! CHECK-LABEL: @axpy_(
! CHECK: fmul {{.*}}<{{.*}} x float>
subroutine axpy(n, a, x, y)
  integer :: n
  real :: a, x(n), y(n)
  y = y + a * x
end subroutine

! CHECK-LABEL: @shaped_(
! CHECK: fadd {{.*}}<{{.*}} x double>
subroutine shaped(x, y)
  real(8) :: x(:), y(:)
  integer :: i
  do i = 1, size(x)
    y(i) = y(i) + x(i)
  end do
end subroutine

! CHECK-LABEL: @stencil_(
! CHECK: fsub {{.*}}<{{.*}} x float>
subroutine stencil(n, m, u, v)
  integer :: n, m, i, j
  real :: u(n, m), v(n, m)
  do concurrent (j = 2:m - 1, i = 2:n - 1)
    v(i, j) = u(i + 1, j) - u(i - 1, j) + u(i, j + 1)
  end do
end subroutine

! CHECK-LABEL: @positives_(
! CHECK: icmp sgt <{{.*}} x i32>
integer function positives(n, k)
  integer :: n, k(n)
  positives = count(k > 0)
end function
