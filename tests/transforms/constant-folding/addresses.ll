; What holds of addresses wherever the linker puts the globals.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

@a = global [4 x i32] zeroinitializer, align 16
@b = global i32 0
@empty = global {} zeroinitializer
@optional = extern_weak global i32
@mergeable = unnamed_addr constant i32 0
@elsewhere = addrspace(1) global i32 0

; CHECK-LABEL: @bytes(
; CHECK-NEXT: ret ptr getelementptr inbounds nuw (i8, ptr @a, i64 12){{$}}
define ptr @bytes() {
  %r = getelementptr i32, ptr getelementptr (i8, ptr @a, i64 4), i64 2
  ret ptr %r
}

; CHECK-LABEL: @beyond(
; CHECK-NEXT: ret ptr getelementptr (i8, ptr @a, i64 20){{$}}
define ptr @beyond() {
  %r = getelementptr i32, ptr @a, i64 5
  ret ptr %r
}

; CHECK-LABEL: @distinct(
; CHECK-NEXT: ret i1 false{{$}}
define i1 @distinct() {
  %r = icmp eq ptr getelementptr (i8, ptr @a, i64 15), @b
  ret i1 %r
}

; CHECK-LABEL: @one_past(
; CHECK-NEXT: %r = 
define i1 @one_past() {
  %r = icmp eq ptr getelementptr (i8, ptr @a, i64 16), @b
  ret i1 %r
}

; CHECK-LABEL: @no_size(
; CHECK-NEXT: %r = 
define i1 @no_size() {
  %r = icmp eq ptr @empty, @b
  ret i1 %r
}

; CHECK-LABEL: @may_merge(
; CHECK-NEXT: %r = 
define i1 @may_merge() {
  %r = icmp eq ptr @mergeable, @b
  ret i1 %r
}

; CHECK-LABEL: @not_null(
; CHECK-NEXT: ret i1 true{{$}}
define i1 @not_null() {
  %r = icmp ne ptr @a, null
  ret i1 %r
}

; CHECK-LABEL: @may_be_null(
; CHECK-NEXT: %r = 
define i1 @may_be_null() {
  %r = icmp ne ptr @optional, null
  ret i1 %r
}

; CHECK-LABEL: @may_lie_at_zero(
; CHECK-NEXT: %r = 
define i1 @may_lie_at_zero() {
  %r = icmp ne ptr addrspace(1) @elsewhere, null
  ret i1 %r
}

; CHECK-LABEL: @ordered(
; CHECK-NEXT: ret i1 true{{$}}
define i1 @ordered() {
  %r = icmp ult ptr @a, getelementptr (i8, ptr @a, i64 16)
  ret i1 %r
}

; CHECK-LABEL: @may_wrap(
; CHECK-NEXT: %r = 
define i1 @may_wrap() {
  %r = icmp ult ptr @a, getelementptr (i8, ptr @a, i64 17)
  ret i1 %r
}

; CHECK-LABEL: @signed(
; CHECK-NEXT: %r = 
define i1 @signed() {
  %r = icmp slt ptr @a, getelementptr (i8, ptr @a, i64 4)
  ret i1 %r
}

; CHECK-LABEL: @distance(
; CHECK-NEXT: ret i64 12{{$}}
define i64 @distance() {
  %r = sub i64 ptrtoint (ptr getelementptr (i8, ptr @a, i64 12) to i64), ptrtoint (ptr @a to i64)
  ret i64 %r
}

; CHECK-LABEL: @aligned(
; CHECK-NEXT: ret i64 5{{$}}
define i64 @aligned() {
  %r = and i64 ptrtoint (ptr getelementptr (i8, ptr @a, i64 5) to i64), 15
  ret i64 %r
}

; CHECK-LABEL: @beyond_alignment(
; CHECK-NEXT: %r = 
define i64 @beyond_alignment() {
  %r = and i64 ptrtoint (ptr @a to i64), 31
  ret i64 %r
}

; CHECK-LABEL: @expression(
; CHECK-NEXT: ret i64 add (i64 ptrtoint (ptr @a to i64), i64 3){{$}}
define i64 @expression() {
  %r = add i64 add (i64 ptrtoint (ptr @a to i64), i64 1), 2
  ret i64 %r
}

; The round trip may reach other objects than @a, so it is not @a.
; CHECK-LABEL: @round_trip(
; CHECK-NEXT: ret ptr inttoptr (i64 ptrtoint (ptr @a to i64) to ptr){{$}}
define ptr @round_trip() {
  %r = inttoptr i64 ptrtoint (ptr @a to i64) to ptr
  ret ptr %r
}

; CHECK-LABEL: @freeze(
; CHECK-NEXT: ret ptr @a{{$}}
define ptr @freeze() {
  %r = freeze ptr @a
  ret ptr %r
}

; CHECK-LABEL: @freeze_maybe_poison(
; CHECK-NEXT: %r = 
define ptr @freeze_maybe_poison() {
  %r = freeze ptr getelementptr inbounds (i8, ptr @a, i64 99)
  ret ptr %r
}
