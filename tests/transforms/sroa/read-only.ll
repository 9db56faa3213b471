; RUN: qedopt -S -passes=sroa %s | FileCheck %s

declare void @reads(ptr readonly captures(address, read_provenance))
declare void @keeps(ptr readonly)
declare void @writes(ptr captures(none))

; CHECK-LABEL: @call_only_reads(
; CHECK: store i32 %x, ptr %a
; CHECK-NEXT: @reads(ptr %a)
; CHECK-NEXT: ret i32 %x
define i32 @call_only_reads(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @reads(ptr %a)
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK-LABEL: @load_at_any_index(
; CHECK: %any = load i32, ptr %at
; CHECK-NEXT: add i32 %any, %x
define i32 @load_at_any_index(i32 %x, i64 %index) {
  %a = alloca [4 x i32]
  store i32 %x, ptr %a
  %at = getelementptr i32, ptr %a, i64 %index
  %any = load i32, ptr %at
  %first = load i32, ptr %a
  %sum = add i32 %any, %first
  ret i32 %sum
}

; CHECK-LABEL: @not_forwarded(
; CHECK-COUNT-4: load i32
define void @not_forwarded(i64 %index) {
  %kept = alloca i32
  %written = alloca i32
  %indexed = alloca [2 x i32]
  %filled = alloca i32
  store i32 0, ptr %kept
  store i32 0, ptr %written
  store i32 0, ptr %indexed
  store i32 0, ptr %filled
  call void @keeps(ptr %kept)
  call void @writes(ptr %written)
  %at = getelementptr i32, ptr %indexed, i64 %index
  store i32 1, ptr %at
  call void @reads(ptr %filled)
  call void @llvm.memset.p0.i64(ptr %filled, i8 1, i64 4, i1 false)
  %a = load i32, ptr %kept
  %b = load i32, ptr %written
  %c = load i32, ptr %indexed
  %d = load i32, ptr %filled
  ret void
}
