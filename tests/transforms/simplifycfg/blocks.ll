; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Merging and bypassing blocks, idle phis, and common returns.

declare void @use(i32)
declare i32 @get()

define i32 @chain(i32 %x) {
entry:
  br label %a
a:
  %p = phi i32 [ %x, %entry ]
  br label %b
dead:
  br label %b
b:
  ret i32 %p
}
; CHECK-LABEL: @chain(
; CHECK-NEXT: entry:
; CHECK-NEXT:   ret i32 %x
; CHECK-NEXT: }

define i32 @repeated_phi(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = call i32 @get()
  br label %b
b:
  %p = phi i32 [ %x, %a ], [ 1, %entry ]
  %q = phi i32 [ 1, %entry ], [ %x, %a ]
  %r = add i32 %p, %q
  ret i32 %r
}
; CHECK-LABEL: @repeated_phi(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   %x = call i32 @get()
; CHECK-NEXT:   br label %b
; CHECK:      b:
; CHECK-NEXT:   %p = phi i32 [ %x, %a ], [ 1, %entry ]
; CHECK-NEXT:   %r = add i32 %p, %p
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

define i32 @phis_join(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = call i32 @get()
  br i1 %d, label %e, label %inner
e:
  %y = call i32 @get()
  br label %inner
inner:
  %p = phi i32 [ %x, %a ], [ %y, %e ]
  br label %end
b:
  call void @use(i32 0)
  br label %end
end:
  %q = phi i32 [ %p, %inner ], [ 0, %b ]
  ret i32 %q
}
; CHECK-LABEL: @phis_join(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   %x = call i32 @get()
; CHECK-NEXT:   br i1 %d, label %e, label %end
; CHECK:      e:
; CHECK-NEXT:   %y = call i32 @get()
; CHECK-NEXT:   br label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   %q = phi i32 [ 0, %b ], [ %x, %a ], [ %y, %e ]
; CHECK-NEXT:   ret i32 %q
; CHECK-NEXT: }

; The loop keeps its preheader.
define void @preheader(i1 %c) {
entry:
  br i1 %c, label %a, label %pre
a:
  call void @use(i32 0)
  br label %pre
pre:
  br label %loop
loop:
  call void @use(i32 1)
  br label %loop
}
; CHECK-LABEL: @preheader(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %pre
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %pre
; CHECK:      pre:
; CHECK-NEXT:   br label %loop
; CHECK:      loop:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %loop
; CHECK-NEXT: }

define void @latch_hands_on_its_loop(i1 %c) {
entry:
  br label %loop
loop:
  call void @use(i32 1)
  br i1 %c, label %latch, label %end
latch:
  br label %loop, !llvm.loop !0
end:
  ret void
}
; CHECK-LABEL: @latch_hands_on_its_loop(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br label %loop
; CHECK:      loop:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br i1 %c, label %loop, label %end, !llvm.loop !{{[0-9]+}}
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @inner_latch_keeps_its_loop(i1 %c) {
entry:
  br label %outer
outer:
  call void @use(i32 0)
  br label %inner
inner:
  call void @use(i32 1)
  br i1 %c, label %inner, label %latch, !llvm.loop !1
latch:
  br label %outer, !llvm.loop !0
}
; CHECK-LABEL: @inner_latch_keeps_its_loop(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br label %outer
; CHECK:      outer:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %inner
; CHECK:      inner:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br i1 %c, label %inner, label %latch, !llvm.loop !{{[0-9]+}}
; CHECK:      latch:
; CHECK-NEXT:   br label %outer, !llvm.loop !{{[0-9]+}}
; CHECK-NEXT: }

define i32 @returns(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  ret i32 1
b:
  ret i32 2
}
; CHECK-LABEL: @returns(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %common.ret.op = select i1 %c, i32 1, i32 2
; CHECK-NEXT:   ret i32 %common.ret.op
; CHECK-NEXT: }

define i32 @musttail_keeps_its_return(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %r = musttail call i32 @returns(i1 %c)
  ret i32 %r
b:
  ret i32 2
}
; CHECK-LABEL: @musttail_keeps_its_return(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   %r = musttail call i32 @returns(i1 %c)
; CHECK-NEXT:   ret i32 %r
; CHECK:      b:
; CHECK-NEXT:   ret i32 2
; CHECK-NEXT: }

!0 = distinct !{!0}
!1 = distinct !{!1}
