; RUN: qedopt -S -passes=loop-idiom %s | FileCheck %s

; CHECK-LABEL: @undef_takes_the_byte_of_its_neighbour(
; CHECK: @llvm.memset{{.*}} i8 %x, i64 80
define void @undef_takes_the_byte_of_its_neighbour(ptr %p, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %even = getelementptr inbounds [2 x i8], ptr %p, i64 %i, i64 0
  %odd = getelementptr inbounds [2 x i8], ptr %p, i64 %i, i64 1
  store i8 %x, ptr %even
  store i8 undef, ptr %odd
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 40
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @undef_takes_no_byte_that_may_be_poison(
; CHECK-NOT: call
; CHECK: ret void
define void @undef_takes_no_byte_that_may_be_poison(ptr %p, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %even = getelementptr inbounds [2 x i8], ptr %p, i64 %i, i64 0
  %odd = getelementptr inbounds [2 x i8], ptr %p, i64 %i, i64 1
  store i8 %x, ptr %even
  store i8 undef, ptr %odd
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 40
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
