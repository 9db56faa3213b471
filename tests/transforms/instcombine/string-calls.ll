; Calls of the string, memory and stdio functions.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; CHECK: @str = private unnamed_addr constant [4 x i8] c"ban\00"
@word = constant [7 x i8] c"banana\00"
@line = constant [5 x i8] c"ban\0A\00"
@high = constant [2 x i8] c"\F0\00"
@hex = constant [7 x i8] c" -0x1F\00"
@changing = global [2 x i8] c"a\00"

declare i64 @strlen(ptr)
declare i8 @strspn(ptr, ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @strrchr(ptr, i32)
declare ptr @memchr(ptr, i32, i64)
declare ptr @__strcpy_chk(ptr, ptr, i64)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare i32 @printf(ptr, ...)
declare i64 @strtol(ptr, ptr, i32)

; CHECK-LABEL: @length(
; CHECK-NEXT: ret i64 5
define i64 @length() {
  %r = call i64 @strlen(ptr getelementptr (i8, ptr @word, i64 1))
  ret i64 %r
}

; CHECK-LABEL: @length_of_variable(
; CHECK-NEXT: @strlen(
define i64 @length_of_variable() {
  %r = call i64 @strlen(ptr @changing)
  ret i64 %r
}

; CHECK-LABEL: @length_not_builtin(
; CHECK-NEXT: @strlen(
define i64 @length_not_builtin() "no-builtins" {
  %r = call i64 @strlen(ptr @word)
  ret i64 %r
}

; CHECK-LABEL: @other_signature(
; CHECK-NEXT: @strspn(
define i8 @other_signature() {
  %r = call i8 @strspn(ptr @word, ptr @word)
  ret i8 %r
}

; CHECK-LABEL: @is_empty(
; CHECK-NEXT: load i8, ptr %s
define i1 @is_empty(ptr %s) {
  %n = call i64 @strlen(ptr %s)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}

; CHECK-LABEL: @compare_is_unsigned(
; CHECK-NEXT: ret i32 -1
define i32 @compare_is_unsigned() {
  %r = call i32 @strcmp(ptr @word, ptr @high)
  ret i32 %r
}

; CHECK-LABEL: @compare_up_to_bound(
; CHECK-NEXT: icmp {{.*}} i64 %n, {{[34]}}
define i32 @compare_up_to_bound(i64 %n) {
  %r = call i32 @memcmp(ptr @word, ptr @line, i64 %n)
  ret i32 %r
}

; CHECK-LABEL: @last_place(
; CHECK-NEXT: ret ptr getelementptr inbounds {{.*}}@word, i64 5)
define ptr @last_place() {
  %r = call ptr @strrchr(ptr @word, i32 97)
  ret ptr %r
}

; CHECK-LABEL: @beyond_bound(
; CHECK-NEXT: ret ptr null
define ptr @beyond_bound() {
  %r = call ptr @memchr(ptr @word, i32 110, i64 2)
  ret ptr %r
}

; CHECK-LABEL: @copy_that_fits(
; CHECK-NEXT: @llvm.memcpy{{.*}}@word, i64 7,
define ptr @copy_that_fits(ptr %to) {
  %r = call ptr @__strcpy_chk(ptr %to, ptr @word, i64 7)
  ret ptr %r
}

; CHECK-LABEL: @copy_that_overflows(
; CHECK-NEXT: @__strcpy_chk(
define ptr @copy_that_overflows(ptr %to) {
  %r = call ptr @__strcpy_chk(ptr %to, ptr @word, i64 6)
  ret ptr %r
}

; CHECK-LABEL: @truncated(
; CHECK-NEXT: @llvm.memcpy{{.*}}@word, i64 3,
; CHECK-NEXT: getelementptr {{.*}} i64 3
; CHECK-NEXT: store i8 0
; CHECK-NEXT: ret i32 6
define i32 @truncated(ptr %to) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %to, i64 4, ptr @word)
  ret i32 %r
}

; CHECK-LABEL: @print_line(
; CHECK-NEXT: @puts(ptr {{.*}}@str)
define void @print_line() {
  call i32 (ptr, ...) @printf(ptr @line)
  ret void
}

; CHECK-LABEL: @print_count(
; CHECK-NEXT: @printf(
define i32 @print_count() {
  %r = call i32 (ptr, ...) @printf(ptr @line)
  ret i32 %r
}

; CHECK-LABEL: @parsed(
; CHECK-NEXT: ret i64 -31
define i64 @parsed() {
  %r = call i64 @strtol(ptr @hex, ptr null, i32 0)
  ret i64 %r
}

; CHECK-LABEL: @parsed_in_part(
; CHECK-NEXT: @strtol(
define i64 @parsed_in_part() {
  %r = call i64 @strtol(ptr @hex, ptr null, i32 10)
  ret i64 %r
}
