; RUN: qedopt -S -passes=licm %s | FileCheck %s

declare void @keep(ptr) memory(inaccessiblemem: readwrite) nounwind willreturn
declare i1 @use(i32, i32, i32) memory(inaccessiblemem: readwrite) nounwind willreturn
declare ptr @same(ptr) memory(none) nounwind willreturn
declare ptr @other()

; The first loads find that the slot escapes no sooner than in the loop. Hoisting @same changes that.
; CHECK-LABEL: @hoisted_escape(
; CHECK: %a = load
; CHECK: %b = load
; CHECK: %q = call
; CHECK: loop:
; CHECK: store i32 %i, ptr %slot
; CHECK-NEXT: %c = load
define void @hoisted_escape() {
entry:
  %slot = alloca i32
  %p = call ptr @other()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  call void @keep(ptr %slot)
  store i32 %i, ptr %slot
  %q = call ptr @same(ptr %slot)
  %c = load i32, ptr %q
  %next = add i32 %i, 1
  %again = call i1 @use(i32 %a, i32 %b, i32 %c)
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
