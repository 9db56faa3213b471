; Two loops that LLVM 22 gets wrong.
; RUN: qedopt -S -passes=indvars %s | FileCheck %s

; The level goes 125, -1, -127. Rounding the distance up overflows i8.
; CHECK-LABEL: @countdown(
; CHECK: ret i8 2
define i8 @countdown() {
start:
  br label %head
head:
  %level = phi i8 [ 125, %start ], [ %lower, %body ]
  %steps = phi i8 [ 0, %start ], [ %steps1, %body ]
  %go = icmp sgt i8 %level, -40
  br i1 %go, label %body, label %done
body:
  %lower = add nsw i8 %level, -126
  %steps1 = add i8 %steps, 1
  br label %head
done:
  ret i8 %steps
}

; The guard is about this iteration's value, and the phi holds the last one's.
; CHECK-LABEL: @previous_iteration(
; CHECK: %neg = icmp slt i8 %last, 0
define i1 @previous_iteration(i8 noundef %a, i8 noundef %b) {
start:
  br label %head
head:
  %round = phi i8 [ 0, %start ], [ %round1, %tail ]
  %last = phi i8 [ 1, %start ], [ %cur, %tail ]
  %seen = phi i1 [ false, %start ], [ %seen1, %tail ]
  %first = icmp eq i8 %round, 0
  %cur = select i1 %first, i8 %a, i8 %b
  %big = icmp sgt i8 %cur, 0
  br i1 %big, label %check, label %tail
check:
  %neg = icmp slt i8 %last, 0
  br label %tail
tail:
  %seen1 = phi i1 [ %seen, %head ], [ %neg, %check ]
  %round1 = add nuw nsw i8 %round, 1
  %more = icmp ult i8 %round1, 2
  br i1 %more, label %head, label %done
done:
  ret i1 %seen1
}
