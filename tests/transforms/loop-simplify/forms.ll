; RUN: qedopt -S -passes=loop-simplify %s | FileCheck %s
; RUN: qedopt -disable-output -passes='print<loops>' %s 2>&1 | FileCheck %s --check-prefix=LOOPS

declare i1 @ask()
declare i32 @personality(...)

; CHECK-LABEL: @all_three(
; CHECK: loop.preheader:
; CHECK: %i = phi i32 [ 0, %loop.preheader ], [ %i.be, %loop.backedge ]
; CHECK: %i.be = phi i32 [ 1, %loop ], [ 2, %more ]
; CHECK-NEXT: br label %loop, !llvm.loop
; CHECK: exit.loopexit:
; CHECK: %r = phi i32 [ 7, %entry ], [ %i, %exit.loopexit ]
; LOOPS-LABEL: Loop info for function 'all_three':
; LOOPS-NEXT: Loop at depth 1 containing: %loop<header><latch>,%more<latch><exiting>
define i32 @all_three(i1 %c) {
entry:
  br i1 %c, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %loop ], [ 2, %more ]
  %a = call i1 @ask()
  br i1 %a, label %loop, label %more, !llvm.loop !0
more:
  %b = call i1 @ask()
  br i1 %b, label %loop, label %exit, !llvm.loop !0
exit:
  %r = phi i32 [ 7, %entry ], [ %i, %more ]
  ret i32 %r
}

; CHECK-LABEL: @shared_pad(
; CHECK: pad.loopexit:
; CHECK-NEXT: landingpad
; CHECK: pad.split-lp:
; CHECK-NEXT: landingpad
; CHECK: %e = phi { ptr, i32 }
define void @shared_pad() personality ptr @personality {
entry:
  invoke i1 @ask() to label %loop unwind label %pad
loop:
  invoke i1 @ask() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; CHECK-LABEL: @irreducible(
; CHECK-NOT: preheader
; LOOPS-LABEL: Loop info for function 'irreducible':
; LOOPS-NOT: Loop at
define void @irreducible(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br label %a
}

; Printers see optnone functions too.
; LOOPS-LABEL: Loop info for function 'nest':
; LOOPS-NEXT: Loop at depth 1 containing: %outer<header>,%inner<latch>
; LOOPS-NEXT:     Loop at depth 2 containing: %inner<header><latch><exiting>
define void @nest(i1 %c) noinline optnone {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %outer
}

!0 = distinct !{!0}
