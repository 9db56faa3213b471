; Each @src_VERDICT_* has that verdict.
declare void @use(i32)

define i32 @src_proved_strength(i32 %n, ptr %p) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %twice = mul i32 %i, 2
  store i32 %twice, ptr %p
  call void @use(i32 %twice)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %done
done:
  ret i32 %i
}
define i32 @tgt_proved_strength(i32 %n, ptr %p) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %twice = shl i32 %i, 1
  store i32 %twice, ptr %p
  call void @use(i32 %twice)
  %next = add nuw nsw i32 %i, 1
  %stop = icmp sge i32 %next, %n
  br i1 %stop, label %done, label %head
done:
  ret i32 %i
}

define i32 @src_proved_promoted(i32 %n) {
entry:
  %slot = alloca i32
  store i32 %n, ptr %slot
  br label %head
head:
  %x = load i32, ptr %slot
  %half = lshr i32 %x, 1
  store i32 %half, ptr %slot
  %odd = trunc i32 %x to i1
  br i1 %odd, label %done, label %head
done:
  ret i32 %half
}
define i32 @tgt_proved_promoted(i32 %n) {
entry:
  br label %head
head:
  %x = phi i32 [ %n, %entry ], [ %half, %head ]
  %half = lshr i32 %x, 1
  %odd = trunc i32 %x to i1
  br i1 %odd, label %done, label %head
done:
  ret i32 %half
}

define i8 @src_proved_short() {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %head ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 20
  br i1 %more, label %head, label %done
done:
  ret i8 %next
}
define i8 @tgt_proved_short() {
  ret i8 20
}

define i32 @src_refuted_hang(i32 noundef %n) {
  ret i32 %n
}
define i32 @tgt_refuted_hang(i32 noundef %n) {
entry:
  br label %head
head:
  %stuck = icmp eq i32 %n, 77
  br i1 %stuck, label %head, label %done
done:
  ret i32 %n
}

; The second iteration reads what the first one wrote.
define i8 @src_refuted_stale(ptr %p, i1 noundef %c) {
entry:
  br label %head
head:
  %again = phi i1 [ %c, %entry ], [ false, %head ]
  %x = load i8, ptr %p
  store i8 1, ptr %p
  br i1 %again, label %head, label %done
done:
  ret i8 %x
}
define i8 @tgt_refuted_stale(ptr %p, i1 noundef %c) {
entry:
  %x = load i8, ptr %p
  br label %head
head:
  %again = phi i1 [ %c, %entry ], [ false, %head ]
  store i8 1, ptr %p
  br i1 %again, label %head, label %done
done:
  ret i8 %x
}

; The object escapes in one iteration, and is changed in the next.
declare i1 @step(ptr)
define i8 @src_notproved_escape() {
entry:
  %a = alloca i8
  br label %head
head:
  store i8 1, ptr %a
  %first = call i1 @step(ptr null)
  %x = load i8, ptr %a
  %more = call i1 @step(ptr %a)
  br i1 %more, label %head, label %done
done:
  ret i8 %x
}
define i8 @tgt_notproved_escape() {
entry:
  %a = alloca i8
  br label %head
head:
  store i8 1, ptr %a
  %first = call i1 @step(ptr null)
  %more = call i1 @step(ptr %a)
  br i1 %more, label %head, label %done
done:
  ret i8 1
}

; Wrong only after 1,000 iterations.
define i32 @src_notproved_late(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %sum = phi i32 [ 0, %entry ], [ %total, %head ]
  %total = add i32 %sum, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %head, label %done
done:
  ret i32 %total
}
define i32 @tgt_notproved_late(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %sum = phi i32 [ 0, %entry ], [ %total, %head ]
  %low = and i32 %i, 1023
  %total = add i32 %sum, %low
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %head, label %done
done:
  ret i32 %total
}

; For an odd %n the target never ends, though no state comes back soon.
define void @src_notproved_overshoot(i32 noundef %n) {
  ret void
}
define void @tgt_notproved_overshoot(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %head, label %done
done:
  ret void
}

; A load is sunk through the phi.
define void @src_proved_list(ptr %list) {
entry:
  %first = load ptr, ptr %list
  br label %head
head:
  %node = phi ptr [ %first, %entry ], [ %next, %body ]
  %end = icmp eq ptr %node, null
  br i1 %end, label %done, label %body
body:
  call void @use(i32 1)
  %next = load ptr, ptr %node
  br label %head
done:
  ret void
}
define void @tgt_proved_list(ptr %list) {
entry:
  br label %head
head:
  %link = phi ptr [ %list, %entry ], [ %node, %body ]
  %node = load ptr, ptr %link
  %end = icmp eq ptr %node, null
  br i1 %end, label %done, label %body
body:
  call void @use(i32 1)
  br label %head
done:
  ret void
}

define void @src_notproved_loop_comes_to_promise_progress(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %done = icmp eq i8 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_notproved_loop_comes_to_promise_progress(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %done = icmp eq i8 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !90
exit:
  ret void
}

define void @src_proved_loop_keeps_its_promise_of_progress(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %done = icmp eq i8 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !90
exit:
  ret void
}
define void @tgt_proved_loop_keeps_its_promise_of_progress(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %done = icmp eq i8 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !90
exit:
  ret void
}
!90 = distinct !{!90, !{!"llvm.loop.mustprogress"}}
