; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Edges on which a branch is decided go past it.

declare void @use(i32)
declare i32 @get()
declare void @join() convergent
declare void @once() noduplicate

define void @known_phi(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %test
a:
  call void @use(i32 0)
  br label %test
test:
  %p = phi i1 [ true, %a ], [ %d, %entry ]
  call void @use(i32 1)
  br i1 %p, label %yes, label %end
yes:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @known_phi(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %test
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br label %yes
; CHECK:      test:
; CHECK-NEXT:   call void @use(i32 1)
; CHECK-NEXT:   br i1 %d, label %yes, label %end
; CHECK:      yes:
; CHECK-NEXT:   call void @use(i32 2)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @convergent(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %test
a:
  call void @use(i32 0)
  br label %test
test:
  %p = phi i1 [ true, %a ], [ %d, %entry ]
  call void @join()
  br i1 %p, label %yes, label %end
yes:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @convergent(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %test
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %test
; CHECK:      test:
; CHECK-NEXT:   %p = phi i1 [ true, %a ], [ %d, %entry ]
; CHECK-NEXT:   call void @join()
; CHECK-NEXT:   br i1 %p, label %yes, label %end
; CHECK:      yes:
; CHECK-NEXT:   call void @use(i32 2)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @noduplicate(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %test
a:
  call void @use(i32 0)
  br label %test
test:
  %p = phi i1 [ true, %a ], [ %d, %entry ]
  call void @once()
  br i1 %p, label %yes, label %end
yes:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @noduplicate(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %test
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %test
; CHECK:      test:
; CHECK-NEXT:   %p = phi i1 [ true, %a ], [ %d, %entry ]
; CHECK-NEXT:   call void @once()
; CHECK-NEXT:   br i1 %p, label %yes, label %end
; CHECK:      yes:
; CHECK-NEXT:   call void @use(i32 2)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @used_later(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %test
a:
  call void @use(i32 0)
  br label %test
test:
  %p = phi i1 [ true, %a ], [ %d, %entry ]
  %v = call i32 @get()
  br i1 %p, label %yes, label %end
yes:
  call void @use(i32 %v)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @used_later(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %test
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %test
; CHECK:      test:
; CHECK-NEXT:   %p = phi i1 [ true, %a ], [ %d, %entry ]
; CHECK-NEXT:   %v = call i32 @get()
; CHECK-NEXT:   br i1 %p, label %yes, label %end
; CHECK:      yes:
; CHECK-NEXT:   call void @use(i32 %v)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @loop_header(i1 %d) {
entry:
  br label %loop
loop:
  %p = phi i1 [ true, %entry ], [ %d, %body ]
  br i1 %p, label %body, label %end
body:
  call void @use(i32 0)
  br label %loop
end:
  ret void
}
; CHECK-LABEL: @loop_header(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br label %loop
; CHECK:      loop:
; CHECK-NEXT:   %p = phi i1 [ true, %entry ], [ %d, %body ]
; CHECK-NEXT:   br i1 %p, label %body, label %end
; CHECK:      body:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %loop
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }
