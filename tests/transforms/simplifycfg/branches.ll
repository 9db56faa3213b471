; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Branches whose way is known, and indirect ones.

declare void @use(i32)
declare void @take(ptr)

define void @implied(i32 %x, i32 %y) {
entry:
  %c = icmp ult i32 %x, 5
  br i1 %c, label %a, label %end
a:
  call void @use(i32 0)
  %d = icmp slt i32 %x, 9
  br i1 %d, label %b, label %end
b:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @implied(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %c = icmp ult i32 %x, 5
; CHECK-NEXT:   br i1 %c, label %a, label %end
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @refuted(i32 %x, i32 %y) {
entry:
  %c = icmp ult i32 %x, %y
  br i1 %c, label %a, label %end
a:
  call void @use(i32 0)
  %d = icmp eq i32 %y, %x
  br i1 %d, label %b, label %end
b:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @refuted(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %c = icmp ult i32 %x, %y
; CHECK-NEXT:   br i1 %c, label %a, label %end
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @not_implied(i32 %x, i32 %y) {
entry:
  %c = icmp slt i32 %x, 5
  br i1 %c, label %a, label %end
a:
  call void @use(i32 0)
  %d = icmp ult i32 %x, 9
  br i1 %d, label %b, label %end
b:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @not_implied(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %c = icmp slt i32 %x, 5
; CHECK-NEXT:   br i1 %c, label %a, label %end
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   %d = icmp ult i32 %x, 9
; CHECK-NEXT:   br i1 %d, label %b, label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @switch_on_select(i1 %c) {
entry:
  %s = select i1 %c, i32 1, i32 7
  switch i32 %s, label %b [ i32 1, label %a i32 2, label %end ]
a:
  call void @use(i32 1)
  br label %end
b:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @switch_on_select(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 2)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @known_address() {
entry:
  indirectbr ptr blockaddress(@known_address, %b), [label %a, label %b]
a:
  call void @use(i32 1)
  ret void
b:
  call void @use(i32 2)
  ret void
}
; CHECK-LABEL: @known_address(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @use(i32 2)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @address_in_use() {
entry:
  call void @take(ptr blockaddress(@address_in_use, %a))
  indirectbr ptr blockaddress(@address_in_use, %a), [label %a]
a:
  ret void
}
; CHECK-LABEL: @address_in_use(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @take(ptr blockaddress(@address_in_use, %a))
; CHECK-NEXT:   br label %a
; CHECK:      a:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @empty_targets(ptr %p) {
entry:
  call void @take(ptr blockaddress(@empty_targets, %a))
  call void @take(ptr blockaddress(@empty_targets, %b))
  call void @take(ptr blockaddress(@empty_targets, %c))
  indirectbr ptr %p, [label %a, label %b, label %c, label %untaken]
a:
  br label %end
b:
  br label %end
c:
  call void @use(i32 1)
  br label %end
untaken:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @empty_targets(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @take(ptr blockaddress(@empty_targets, %end))
; CHECK-NEXT:   call void @take(ptr blockaddress(@empty_targets, %end))
; CHECK-NEXT:   call void @take(ptr blockaddress(@empty_targets, %c))
; CHECK-NEXT:   indirectbr ptr %p, [label %end, label %c]
; CHECK:      c:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

; CHECK-LABEL: @frozen_poison_with_another_user(
; CHECK: br i1 %c
define i1 @frozen_poison_with_another_user() {
entry:
  %c = freeze i1 poison
  br i1 %c, label %a, label %end
a:
  call void @use(i32 1)
  br label %end
end:
  ret i1 %c
}

; CHECK-LABEL: @frozen_poison_alone(
; CHECK-NOT: br
; CHECK: ret void
define void @frozen_poison_alone() {
entry:
  %c = freeze i1 poison
  br i1 %c, label %a, label %end
a:
  call void @use(i32 1)
  br label %end
end:
  ret void
}
