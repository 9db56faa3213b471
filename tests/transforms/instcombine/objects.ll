; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

@table = constant [4 x i32] [i32 5, i32 6, i32 7, i32 9], align 4
@variable = global [4 x i32] zeroinitializer

declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare void @keep(ptr)
declare void @read(ptr readonly captures(none))

; CHECK-LABEL: @never_read(
; CHECK-NEXT: ret i1 false
define i1 @never_read() {
  %p = call ptr @malloc(i64 4)
  %failed = icmp eq ptr %p, null
  store i32 1, ptr %p
  call void @free(ptr %p)
  ret i1 %failed
}

; CHECK-LABEL: @not_the_library(
; CHECK-NEXT: @malloc
; CHECK-NEXT: @free
define void @not_the_library() "no-builtins" {
  %p = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: @copy_of_a_constant(
; CHECK-NEXT: call void @read(ptr @table)
; CHECK-NEXT: ret void
define void @copy_of_a_constant() {
  %slot = alloca [4 x i32]
  call void @llvm.memcpy(ptr %slot, ptr @table, i64 16, i1 false)
  call void @read(ptr %slot)
  ret void
}

; CHECK-LABEL: @copy_of_a_variable(
; CHECK-NEXT: alloca
define void @copy_of_a_variable() {
  %slot = alloca [4 x i32]
  call void @llvm.memcpy(ptr %slot, ptr @variable, i64 16, i1 false)
  call void @read(ptr %slot)
  ret void
}

; CHECK-LABEL: @address_cannot_be_guessed(
; CHECK-NEXT: ret i1 false
define i1 @address_cannot_be_guessed(ptr %p) {
  %slot = alloca i32
  %same = icmp eq ptr %slot, %p
  ret i1 %same
}

; CHECK-LABEL: @address_was_given_away(
; CHECK: icmp eq ptr
define i1 @address_was_given_away(ptr %p) {
  %slot = alloca i32
  call void @keep(ptr %slot)
  %loaded = load ptr, ptr %p
  %same = icmp eq ptr %slot, %loaded
  ret i1 %same
}

; CHECK-LABEL: @entry_of_a_table(
; CHECK-NEXT: icmp eq i64 %i, 2
; CHECK-NEXT: ret i1
define i1 @entry_of_a_table(i64 %i) {
  %p = getelementptr inbounds i32, ptr @table, i64 %i
  %v = load i32, ptr %p
  %found = icmp eq i32 %v, 7
  ret i1 %found
}

; CHECK-LABEL: @index_may_wrap(
; CHECK-NEXT: and i64 %i, 4611686018427387903
define i1 @index_may_wrap(i64 %i) {
  %p = getelementptr i32, ptr @table, i64 %i
  %v = load i32, ptr %p
  %found = icmp eq i32 %v, 7
  ret i1 %found
}

; CHECK-LABEL: @bytes_left(
; CHECK-NEXT: ret i64 12
define i64 @bytes_left() {
  %p = getelementptr i8, ptr @variable, i64 4
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 false, i1 false)
  ret i64 %size
}
