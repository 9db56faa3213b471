; RUN: qedopt -S -passes=lcssa %s | FileCheck %s

declare i1 @ask()

; CHECK-LABEL: @two_exits(
; CHECK: left:
; CHECK-NEXT: [[L:%.*]] = phi i1 [ %a, %loop ]
; CHECK: right:
; CHECK-NEXT: [[R:%.*]] = phi i1 [ %a, %more ]
; CHECK: join:
; CHECK-NEXT: [[J:%.*]] = phi i1 [ [[L]], %left ], [ [[R]], %right ]
; CHECK-NEXT: ret i1 [[J]]
define i1 @two_exits() {
entry:
  br label %loop
loop:
  %a = call i1 @ask()
  br i1 %a, label %left, label %more
more:
  %b = call i1 @ask()
  br i1 %b, label %loop, label %right
left:
  br label %join
right:
  br label %join
join:
  ret i1 %a
}

; CHECK-LABEL: @two_levels(
; CHECK: [[INNER:%.*]] = phi i1 [ %a, %inner ]
; CHECK-NEXT: %b = call
; CHECK: [[OUTER:%.*]] = phi i1 [ [[INNER]], %latch ]
; CHECK-NEXT: ret i1 [[OUTER]]
define i1 @two_levels() {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %a = call i1 @ask()
  br i1 %a, label %inner, label %latch
latch:
  %b = call i1 @ask()
  br i1 %b, label %outer, label %exit
exit:
  ret i1 %a
}
