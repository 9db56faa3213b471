; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Branch weights follow the edges.

declare void @use(i32)

define void @common_destination(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %end, !prof !0
a:
  br i1 %d, label %hit, label %end, !prof !1
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @common_destination(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %or.cond = select i1 %c, i1 %d, i1 false
; CHECK-NEXT:   br i1 %or.cond, label %hit, label %end, !prof !0
; CHECK:      hit:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @ladder(i32 %x) {
entry:
  %c = icmp eq i32 %x, 1
  br i1 %c, label %hit, label %a, !prof !0
a:
  %d = icmp eq i32 %x, 5
  br i1 %d, label %hit, label %end, !prof !1
hit:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @ladder(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %x, label %end [
; CHECK-NEXT:     i32 1, label %hit
; CHECK-NEXT:     i32 5, label %hit
; CHECK-NEXT:   ], !prof !1
; CHECK:      hit:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define i32 @select(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b, !prof !1
a:
  %v = add i32 %x, 1
  br label %b
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
  ret i32 %r
}
; CHECK-LABEL: @select(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %v = add i32 %x, 1
; CHECK-NEXT:   %r = select i1 %c, i32 %v, i32 %x, !prof !2
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }

!0 = !{!"branch_weights", i32 1, i32 3}
!1 = !{!"branch_weights", i32 2, i32 5}
; CHECK: !0 = !{!"branch_weights", i32 2, i32 26}
; CHECK: !1 = !{!"branch_weights", i32 15, i32 7, i32 6}
; CHECK: !2 = !{!"branch_weights", i32 2, i32 5}
