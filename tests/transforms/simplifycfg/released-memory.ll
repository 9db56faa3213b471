; RUN: qedopt -S -passes=simplifycfg %s | FileCheck %s
declare dereferenceable(1) ptr @make()
declare void @anything(ptr)
declare void @keeps(ptr) nofree

; CHECK-LABEL: @result_that_is_kept(
; CHECK: select i1 %c
define i8 @result_that_is_kept(i1 %c) {
entry:
  %p = call ptr @make()
  call void @keeps(ptr %p)
  br i1 %c, label %arm, label %join
arm:
  %v = load i8, ptr %p
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %arm ]
  ret i8 %r
}

; CHECK-LABEL: @result_that_may_be_freed(
; CHECK: br i1 %c
define i8 @result_that_may_be_freed(i1 %c) {
entry:
  %p = call ptr @make()
  call void @anything(ptr %p)
  br i1 %c, label %arm, label %join
arm:
  %v = load i8, ptr %p
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %arm ]
  ret i8 %r
}

; CHECK-LABEL: @slot_that_is_kept(
; CHECK: select i1 %c
define i8 @slot_that_is_kept(i1 %c, i1 %d) {
entry:
  br i1 %d, label %inner, label %out
inner:
  %top = call ptr @llvm.stacksave()
  %p = alloca i8
  call void @anything(ptr %p)
  br i1 %c, label %arm, label %join
arm:
  %v = load i8, ptr %p
  br label %join
join:
  %r = phi i8 [ 0, %inner ], [ %v, %arm ]
  call void @anything(ptr null)
  ret i8 %r
out:
  ret i8 1
}

; CHECK-LABEL: @slot_that_is_popped(
; CHECK: br i1 %c
define i8 @slot_that_is_popped(i1 %c, i1 %d) {
entry:
  br i1 %d, label %inner, label %out
inner:
  %top = call ptr @llvm.stacksave()
  %p = alloca i8
  call void @llvm.stackrestore(ptr %top)
  br i1 %c, label %arm, label %join
arm:
  %v = load i8, ptr %p
  br label %join
join:
  %r = phi i8 [ 0, %inner ], [ %v, %arm ]
  call void @anything(ptr null)
  ret i8 %r
out:
  ret i8 1
}
