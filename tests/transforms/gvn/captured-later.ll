; A pointer that is made before an object is captured cannot lead into it, unless it is made from an integer.
; RUN: qedopt -S -passes=gvn %s | FileCheck %s
declare ptr @from_integer(i64) memory(none)

; CHECK-LABEL: @cast_moves_above_the_capture(
; CHECK: [[V:%.*]] = load i8, ptr %a
; CHECK: ret i8 [[V]]
define i8 @cast_moves_above_the_capture(i64 %x, ptr %out) {
  %a = alloca i8
  %early = inttoptr i64 %x to ptr
  store ptr %early, ptr %out
  %i = ptrtoint ptr %a to i64
  %same = icmp eq i64 %i, %x
  call void @llvm.assume(i1 %same)
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %a
  store i8 2, ptr %q
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @call_moves_above_the_capture(
; CHECK: [[V:%.*]] = load i8, ptr %a
; CHECK: ret i8 [[V]]
define i8 @call_moves_above_the_capture(i64 %x, ptr %out) {
  %a = alloca i8
  %early = call ptr @from_integer(i64 %x)
  store ptr %early, ptr %out
  %i = ptrtoint ptr %a to i64
  %same = icmp eq i64 %i, %x
  call void @llvm.assume(i1 %same)
  %q = call ptr @from_integer(i64 %i)
  store i8 1, ptr %a
  store i8 2, ptr %q
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @never_captured(
; CHECK: ret i8 1
define i8 @never_captured(i64 %x) {
  %a = alloca i8
  %q = inttoptr i64 %x to ptr
  store i8 1, ptr %a
  store i8 2, ptr %q
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @loaded_before_the_capture(
; CHECK: ret i8 1
define i8 @loaded_before_the_capture(ptr %out) {
  %a = alloca i8
  %q = load ptr, ptr %out
  store ptr %a, ptr %out
  store i8 1, ptr %a
  store i8 2, ptr %q
  %v = load i8, ptr %a
  ret i8 %v
}
