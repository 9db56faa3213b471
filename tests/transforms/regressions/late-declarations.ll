; RUN: qedopt -S -passes=instcombine %s | FileCheck-22 %s
; RUN: qedopt -S -passes=instcombine --whole-module %s | FileCheck-22 %s

; An undeclared intrinsic is placed before a renamed one. Each is printed once, as is the one that the pass adds.
; CHECK-NOT: declare
; CHECK: declare i8 @llvm.ctpop.i8(
; CHECK-NOT: declare
; CHECK: declare i8 @llvm.umin.i8(
; CHECK-NOT: declare
; CHECK: declare i8 @llvm.smax.i8(
; CHECK-NOT: declare

declare i8 @llvm.umin.byte(i8, i8)

define i8 @f(i8 %x, i8 %y) {
  %least = call i8 @llvm.umin.byte(i8 %x, i8 %y)
  %count = call i8 @llvm.ctpop.i8(i8 %least)
  %above = icmp sgt i8 %count, %y
  %most = select i1 %above, i8 %count, i8 %y
  ret i8 %most
}
