; Of two values with one expression, either may be poison where the other is not.
; RUN: qedopt -S -passes=indvars %s | FileCheck %s

declare void @use(i8)
declare void @usep(ptr)
declare i8 @pass(i8 returned, i8)

; CHECK-LABEL: @other_argument(
; CHECK-NOT: @use(i8 %t)
; CHECK: ret void
define void @other_argument(i8 noundef %a, i1 %go) {
entry:
  br label %l
l:
  %i = phi i8 [ %a, %entry ], [ %i1, %l ]
  %t = add nsw i8 %i, 1
  %i1 = add i8 %i, 1
  %r = call i8 @pass(i8 %i1, i8 %t)
  call void @use(i8 %r)
  br i1 %go, label %l, label %exit
exit:
  ret void
}

; CHECK-LABEL: @returned_argument(
; CHECK: @use(i8 %t)
define void @returned_argument(i8 noundef %a, i1 %go) {
entry:
  br label %l
l:
  %i = phi i8 [ %a, %entry ], [ %i1, %l ]
  %t = add nsw i8 %i, 1
  %i1 = add i8 %i, 1
  %r = call i8 @pass(i8 %t, i8 0)
  call void @use(i8 %r)
  br i1 %go, label %l, label %exit
exit:
  ret void
}

; At 127 only the first difference wraps.
; CHECK-LABEL: @different_differences(
; CHECK: %i1 = sub i8 %i, -1
define void @different_differences(i8 noundef %a, i1 %go) {
entry:
  br label %l
l:
  %i = phi i8 [ %a, %entry ], [ %i1, %l ]
  %j = phi i8 [ %a, %entry ], [ %j1, %l ]
  %i1 = sub nsw i8 %i, -1
  %t = shl i8 %j, 1
  %t1 = add i8 %t, 1
  %j1 = sub nsw i8 %t1, %j
  call void @use(i8 %i)
  call void @use(i8 %j1)
  br i1 %go, label %l, label %exit
exit:
  ret void
}

; CHECK-LABEL: @same_differences(
; CHECK: %i1 = sub nsw i8 %i, -1
; CHECK: @use(i8 %i1)
define void @same_differences(i8 noundef %a, i1 %go) {
entry:
  br label %l
l:
  %i = phi i8 [ %a, %entry ], [ %i1, %l ]
  %j = phi i8 [ %a, %entry ], [ %j1, %l ]
  %i1 = sub nsw i8 %i, -1
  %j1 = sub nsw i8 %j, -1
  call void @use(i8 %i)
  call void @use(i8 %j1)
  br i1 %go, label %l, label %exit
exit:
  ret void
}

; The first address goes eight bytes ahead on its way.
; CHECK-LABEL: @different_indices(
; CHECK: %i1 = getelementptr [8 x i8]
define void @different_indices(ptr noundef %a, i1 %go) {
entry:
  br label %l
l:
  %i = phi ptr [ %a, %entry ], [ %i1, %l ]
  %j = phi ptr [ %a, %entry ], [ %j1, %l ]
  %i1 = getelementptr inbounds [8 x i8], ptr %i, i64 1, i64 -7
  %j1 = getelementptr inbounds [8 x i8], ptr %j, i64 0, i64 1
  call void @usep(ptr %i)
  call void @usep(ptr %j1)
  br i1 %go, label %l, label %exit
exit:
  ret void
}

; CHECK-LABEL: @same_indices(
; CHECK: %i1 = getelementptr inbounds [8 x i8]
; CHECK: @usep(ptr %i1)
define void @same_indices(ptr noundef %a, i1 %go) {
entry:
  br label %l
l:
  %i = phi ptr [ %a, %entry ], [ %i1, %l ]
  %j = phi ptr [ %a, %entry ], [ %j1, %l ]
  %i1 = getelementptr inbounds [8 x i8], ptr %i, i64 0, i64 1
  %j1 = getelementptr inbounds [8 x i8], ptr %j, i64 0, i64 1
  call void @usep(ptr %i)
  call void @usep(ptr %j1)
  br i1 %go, label %l, label %exit
exit:
  ret void
}
