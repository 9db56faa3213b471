; RUN: qedopt -S -O1 %s | FileCheck-22 %s
; RUN: qedopt -S -passes=memcpyopt,loop-idiom %s | FileCheck-22 %s --check-prefix=NAMED
; The pipeline makes no copy that it would then move as one integer, since poison in one part would spoil the other.

define void @padded_pair(ptr noalias %to, ptr noalias %from) {
  %pair = load { i16, i32 }, ptr %from
  store { i16, i32 } %pair, ptr %to
  ret void
}
; CHECK-LABEL: @padded_pair(
; CHECK-NEXT:    load { i16, i32 }
; NAMED-LABEL: @padded_pair(
; NAMED-NEXT:    @llvm.memcpy

define void @wider_padded_pair(ptr noalias %to, ptr noalias %from) {
  %pair = load { i16, double }, ptr %from
  store { i16, double } %pair, ptr %to
  ret void
}
; CHECK-LABEL: @wider_padded_pair(
; CHECK-NEXT:    @llvm.memcpy

define void @four_halves(ptr noalias %to, ptr noalias %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i16, ptr %from, i64 %i
  %target = getelementptr inbounds i16, ptr %to, i64 %i
  %half = load i16, ptr %source
  store i16 %half, ptr %target
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
; CHECK-LABEL: @four_halves(
; CHECK-COUNT-4: load i16
; NAMED-LABEL: @four_halves(
; NAMED:         @llvm.memcpy

define void @five_halves(ptr noalias %to, ptr noalias %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i16, ptr %from, i64 %i
  %target = getelementptr inbounds i16, ptr %to, i64 %i
  %half = load i16, ptr %source
  store i16 %half, ptr %target
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, 5
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
; CHECK-LABEL: @five_halves(
; CHECK:         @llvm.memcpy
