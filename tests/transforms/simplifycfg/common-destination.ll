; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Two branches with a destination in common.

declare void @use(i32)
declare i32 @get()

define void @may_be_poison(i32 %x, i32 %y) {
entry:
  %c = icmp slt i32 %x, 5
  br i1 %c, label %a, label %end
a:
  %d = icmp slt i32 %y, 9
  br i1 %d, label %b, label %end
b:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @may_be_poison(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %c = icmp slt i32 %x, 5
; CHECK-NEXT:   %d = icmp slt i32 %y, 9
; CHECK-NEXT:   %or.cond = select i1 %c, i1 %d, i1 false
; CHECK-NEXT:   br i1 %or.cond, label %b, label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @never_poison(i32 %x, i32 noundef %y) {
entry:
  %c = icmp slt i32 %x, 5
  br i1 %c, label %a, label %end
a:
  %d = icmp slt i32 %y, 9
  br i1 %d, label %b, label %end
b:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @never_poison(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %c = icmp slt i32 %x, 5
; CHECK-NEXT:   %d = icmp slt i32 %y, 9
; CHECK-NEXT:   %or.cond = and i1 %c, %d
; CHECK-NEXT:   br i1 %or.cond, label %b, label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @one_bonus(i32 %x, i32 %y) {
entry:
  %c = icmp slt i32 %x, 5
  br i1 %c, label %a, label %end
a:
  %s = mul i32 %y, 3
  %d = icmp slt i32 %s, 9
  br i1 %d, label %b, label %end
b:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @one_bonus(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %c = icmp slt i32 %x, 5
; CHECK-NEXT:   %s = mul i32 %y, 3
; CHECK-NEXT:   %d = icmp slt i32 %s, 9
; CHECK-NEXT:   %or.cond = select i1 %c, i1 %d, i1 false
; CHECK-NEXT:   br i1 %or.cond, label %b, label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @over_bonus(i32 %x, i32 %y) {
entry:
  %c = icmp slt i32 %x, 5
  br i1 %c, label %a, label %end
a:
  %s = mul i32 %y, 3
  %t = add i32 %s, %x
  %d = icmp slt i32 %t, 9
  br i1 %d, label %b, label %end
b:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @over_bonus(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %c = icmp slt i32 %x, 5
; CHECK-NEXT:   br i1 %c, label %a, label %end
; CHECK:      a:
; CHECK-NEXT:   %s = mul i32 %y, 3
; CHECK-NEXT:   %t = add i32 %s, %x
; CHECK-NEXT:   %d = icmp slt i32 %t, 9
; CHECK-NEXT:   br i1 %d, label %b, label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @guarded_division(i32 %x, i32 %y) {
entry:
  %c = icmp ne i32 %x, 0
  br i1 %c, label %a, label %end
a:
  %s = udiv i32 %y, %x
  %d = icmp slt i32 %s, 9
  br i1 %d, label %b, label %end
b:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @guarded_division(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %c = icmp ne i32 %x, 0
; CHECK-NEXT:   br i1 %c, label %a, label %end
; CHECK:      a:
; CHECK-NEXT:   %s = udiv i32 %y, %x
; CHECK-NEXT:   %d = icmp slt i32 %s, 9
; CHECK-NEXT:   br i1 %d, label %b, label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define i32 @opposite_sides(i1 %c, i1 %d) {
entry:
  br i1 %c, label %end, label %a
a:
  br i1 %d, label %b, label %end
b:
  %v = call i32 @get()
  br label %end
end:
  %r = phi i32 [ 1, %entry ], [ 2, %a ], [ %v, %b ]
  ret i32 %r
}
; CHECK-LABEL: @opposite_sides(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %spec.select = select i1 %c, i32 1, i32 2
; CHECK-NEXT:   %c.not = xor i1 %c, true
; CHECK-NEXT:   %or.cond = select i1 %c.not, i1 %d, i1 false
; CHECK-NEXT:   br i1 %or.cond, label %b, label %end
; CHECK:      b:
; CHECK-NEXT:   %v = call i32 @get()
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   %r = phi i32 [ %spec.select, %entry ], [ %v, %b ]
; CHECK-NEXT:   ret i32 %r
; CHECK-NEXT: }
