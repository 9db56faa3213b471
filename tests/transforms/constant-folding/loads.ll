; Loads from constant globals.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

@pair = constant { i16, ptr } { i16 258, ptr @variable }
@variable = global i32 1
@weak = weak constant i32 1
@set_outside = externally_initialized constant i32 1
@zeros = constant [8 x i32] zeroinitializer
@text = constant [4 x i8] c"\01\02\03\04"
@holes = constant [2 x i8] [i8 undef, i8 1]
@inside = alias i8, ptr getelementptr (i8, ptr @text, i64 2)
@replaceable = weak alias i8, ptr @text

; CHECK-LABEL: @part(
; CHECK-NEXT: ret i8 1{{$}}
define i8 @part() {
  %r = load i8, ptr getelementptr (i8, ptr @pair, i64 1)
  ret i8 %r
}

; CHECK-LABEL: @pointer(
; CHECK-NEXT: ret ptr @variable{{$}}
define ptr @pointer() {
  %r = load ptr, ptr getelementptr (i8, ptr @pair, i64 8)
  ret ptr %r
}

; CHECK-LABEL: @pointer_as_integer(
; CHECK-NEXT: ret i64 ptrtoint (ptr @variable to i64){{$}}
define i64 @pointer_as_integer() {
  %r = load i64, ptr getelementptr (i8, ptr @pair, i64 8)
  ret i64 %r
}

; CHECK-LABEL: @half_a_pointer(
; CHECK-NEXT: %r = 
define i32 @half_a_pointer() {
  %r = load i32, ptr getelementptr (i8, ptr @pair, i64 8)
  ret i32 %r
}

; CHECK-LABEL: @as_struct(
; CHECK-NEXT: ret { i8, i16 } { i8 1, i16 1027 }{{$}}
define { i8, i16 } @as_struct() {
  %r = load { i8, i16 }, ptr @text, align 1
  ret { i8, i16 } %r
}

; CHECK-LABEL: @partly_undef(
; CHECK-NEXT: ret i16 256{{$}}
define i16 @partly_undef() {
  %r = load i16, ptr @holes, align 1
  ret i16 %r
}

; CHECK-LABEL: @outside(
; CHECK-NEXT: ret i8 poison{{$}}
define i8 @outside() {
  %r = load i8, ptr getelementptr (i8, ptr @text, i64 4)
  ret i8 %r
}

; CHECK-LABEL: @anywhere_in_zeros(
; CHECK-NEXT: ret i32 0{{$}}
define i32 @anywhere_in_zeros() {
  %r = load i32, ptr getelementptr (i8, ptr @zeros, i64 ptrtoint (ptr @variable to i64))
  ret i32 %r
}

; CHECK-LABEL: @through_alias(
; CHECK-NEXT: ret i8 3{{$}}
define i8 @through_alias() {
  %r = load i8, ptr @inside
  ret i8 %r
}

; CHECK-LABEL: @through_weak_alias(
; CHECK-NEXT: %r = 
define i8 @through_weak_alias() {
  %r = load i8, ptr @replaceable
  ret i8 %r
}

; CHECK-LABEL: @not_constant(
; CHECK-NEXT: %r = 
define i32 @not_constant() {
  %r = load i32, ptr @variable
  ret i32 %r
}

; CHECK-LABEL: @interposable(
; CHECK-NEXT: %r = 
define i32 @interposable() {
  %r = load i32, ptr @weak
  ret i32 %r
}

; CHECK-LABEL: @initialized_elsewhere(
; CHECK-NEXT: %r = 
define i32 @initialized_elsewhere() {
  %r = load i32, ptr @set_outside
  ret i32 %r
}

; CHECK-LABEL: @volatile(
; CHECK-NEXT: %r = 
define i8 @volatile() {
  %r = load volatile i8, ptr @text
  ret i8 %r
}

; CHECK-LABEL: @masked(
; CHECK-NEXT: ret <2 x i8> <i8 9, i8 2>{{$}}
define <2 x i8> @masked() {
  %r = call <2 x i8> @llvm.masked.load(ptr @text, <2 x i1> <i1 false, i1 true>, <2 x i8> splat (i8 9))
  ret <2 x i8> %r
}
