; What a new call of the C library needs on each target, and a source that has no terminator.
; RUN: sed s/TRIPLE/x86_64-unknown-linux-gnu/ %s | qedopt -S -passes=instcombine | FileCheck %s --check-prefixes=CHECK,GNU,PLAIN
; RUN: sed s/TRIPLE/aarch64-linux-android/ %s | qedopt -S -passes=instcombine | FileCheck %s --check-prefixes=CHECK,ANDROID,PLAIN
; RUN: sed s/TRIPLE/powerpc64le-unknown-linux-gnu/ %s | qedopt -S -passes=instcombine | FileCheck %s --check-prefixes=CHECK,GNU,EXTENDED

target triple = "TRIPLE"

@bare = constant [3 x i8] c"abc"
@ended = constant [4 x i8] c"abc\00"

declare ptr @strncat(ptr, ptr, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare double @exp2(double)

; CHECK-LABEL: @append_all_there_is(
; CHECK: call void @llvm.memcpy{{.*}}@bare, i64 3, i1 false)
; CHECK: store i8 0
define void @append_all_there_is(ptr %target) {
  call ptr @strncat(ptr %target, ptr @bare, i64 3)
  ret void
}

; CHECK-LABEL: @append_with_the_terminator(
; CHECK: store i32 6513249
define void @append_with_the_terminator(ptr %target) {
  call ptr @strncat(ptr %target, ptr @ended, i64 9)
  ret void
}

; CHECK-LABEL: @equal_bytes(
; GNU-NEXT: call i32 @bcmp(
; ANDROID-NEXT: call i32 @memcmp(
define i1 @equal_bytes(ptr %p, ptr %q, i64 %size) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 %size)
  %same = icmp eq i32 %order, 0
  ret i1 %same
}

; PLAIN: declare double @ldexp(double, i32)
; EXTENDED: declare double @ldexp(double, i32 signext)
define double @power_of_two(i32 %exponent) {
  %converted = sitofp i32 %exponent to double
  %power = call double @exp2(double %converted)
  ret double %power
}
