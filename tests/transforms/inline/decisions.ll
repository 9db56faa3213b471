; RUN: qedopt -S -passes=inline -verify-each %s | FileCheck %s
; RUN: qedopt -S -passes=always-inline %s | FileCheck %s --check-prefix=ALWAYS

declare void @work(i32)
declare void @llvm.va_start.p0(ptr)
declare i32 @setjmp(ptr) returns_twice

; CHECK-NOT: @twice(
define internal i32 @twice(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

; CHECK-LABEL: @small(
; CHECK-NEXT: %r.i = add i32 %a, %a
; CHECK-NEXT: ret i32 %r.i
; ALWAYS-LABEL: @small(
; ALWAYS-NEXT: call i32 @twice
define i32 @small(i32 %a) {
  %r = call i32 @twice(i32 %a)
  ret i32 %r
}

define i32 @large_unless_zero(i32 %mode) {
entry:
  %quick = icmp eq i32 %mode, 0
  br i1 %quick, label %done, label %slow
slow:
  call void @work(i32 1)
  call void @work(i32 2)
  call void @work(i32 3)
  call void @work(i32 4)
  call void @work(i32 5)
  call void @work(i32 6)
  call void @work(i32 7)
  call void @work(i32 8)
  call void @work(i32 9)
  br label %done
done:
  %r = phi i32 [ 7, %entry ], [ 8, %slow ]
  ret i32 %r
}

; CHECK-LABEL: @cost_follows_constants(
; CHECK-NOT: call
; CHECK: phi i32 [ 7, %entry.i ]{{$}}
; CHECK: call i32 @large_unless_zero(i32 %m)
; CHECK: call i32 @large_unless_zero(i32 1)
define void @cost_follows_constants(i32 %m) {
  %a = call i32 @large_unless_zero(i32 0)
  %b = call i32 @large_unless_zero(i32 %m)
  %c = call i32 @large_unless_zero(i32 1)
  ret void
}

; ALWAYS-LABEL: @demanded_by_the_call(
; ALWAYS: call void @work(i32 9)
define void @demanded_by_the_call(i32 %m) noinline optnone {
  %a = call i32 @large_unless_zero(i32 %m) alwaysinline
  ret void
}

define void @refuses() noinline { ret void }
define weak void @replaceable() { ret void }
define void @wider() "target-features"="+avx2" { ret void }
define void @strict() strictfp { ret void }
define void @willing() { ret void }
define void @recurses() {
  call void @recurses()
  ret void
}
define void @variadic(ptr %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}
define void @returns_twice(ptr %p) {
  call i32 @setjmp(ptr %p)
  ret void
}
define void @grows(i32 %n) {
  %p = alloca i8, i32 %n
  ret void
}

; CHECK-LABEL: @left_alone(
; CHECK-NEXT: call void @refuses()
; CHECK-NEXT: call void @replaceable()
; CHECK-NEXT: call void @wider()
; CHECK-NEXT: call void @strict()
; CHECK-NEXT: call void @willing() #
; CHECK-NEXT: call void @willing() [ "deopt"() ]
; CHECK-NEXT: call fastcc void @willing()
; CHECK-NEXT: call void @recurses()
; CHECK-NEXT: call void (ptr, ...) @variadic(
; CHECK-NEXT: call void @returns_twice(
; CHECK-NEXT: call void @grows(
define void @left_alone(ptr %p) {
  call void @refuses()
  call void @replaceable()
  call void @wider()
  call void @strict()
  call void @willing() noinline
  call void @willing() [ "deopt"() ]
  call fastcc void @willing()
  call void @recurses()
  call void (ptr, ...) @variadic(ptr %p)
  call void @returns_twice(ptr %p)
  call void @grows(i32 3)
  ret void
}

; CHECK-LABEL: @not_optimized(
; CHECK-NEXT: call void @willing()
define void @not_optimized() noinline optnone {
  call void @willing()
  ret void
}

define void @ping() alwaysinline {
  call void @pong()
  ret void
}
; ALWAYS-LABEL: define void @pong(
; ALWAYS-NEXT: call void @pong()
define void @pong() alwaysinline {
  call void @ping()
  ret void
}
