; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Arms that are wholly alike are hoisted, with only the promises that both make.

declare void @use(i32)
declare void @join() convergent
declare void @apart() nomerge

define void @alike(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %u = add nuw nsw i32 %x, 1
  call void @use(i32 %u)
  br label %end
b:
  %v = add nsw i32 1, %x
  call void @use(i32 %v)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @alike(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %u = add nsw i32 %x, 1
; CHECK-NEXT:   call void @use(i32 %u)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @metadata(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  %u = load i32, ptr %p, align 8, !noundef !0
  call void @use(i32 %u)
  br label %end
b:
  %v = load i32, ptr %p, align 4
  call void @use(i32 %v)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @metadata(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %u = load i32, ptr %p, align 4
; CHECK-NEXT:   call void @use(i32 %u)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @only_the_start(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 0)
  call void @use(i32 1)
  br label %end
b:
  call void @use(i32 0)
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @only_the_start(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %end
; CHECK:      b:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   call void @use(i32 2)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @convergent(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @join()
  br label %end
b:
  call void @join()
  br label %end
end:
  ret void
}
; CHECK-LABEL: @convergent(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   call void @join()
; CHECK-NEXT:   br label %end
; CHECK:      b:
; CHECK-NEXT:   call void @join()
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @nomerge(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @apart()
  br label %end
b:
  call void @apart()
  br label %end
end:
  ret void
}
; CHECK-LABEL: @nomerge(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %b
; CHECK:      a:
; CHECK-NEXT:   call void @apart()
; CHECK-NEXT:   br label %end
; CHECK:      b:
; CHECK-NEXT:   call void @apart()
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

!0 = !{}
