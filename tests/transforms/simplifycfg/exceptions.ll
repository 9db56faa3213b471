; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; Exception edges and pads.

declare void @use(i32)
declare void @die(i32) noreturn
declare void @quiet() nounwind
declare i32 @gxx(...)
declare i32 @__C_specific_handler(...)
declare i32 @__CxxFrameHandler3(...)
declare i32 @ProcessCLRException(...)

define void @nounwind() personality ptr @gxx {
entry:
  invoke void @quiet() to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i32 0)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @nounwind(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @quiet()
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @faults_are_caught() personality ptr @__C_specific_handler {
entry:
  invoke void @quiet() to label %end unwind label %pad
pad:
  %e = cleanuppad within none []
  call void @use(i32 1) [ "funclet"(token %e) ]
  cleanupret from %e unwind to caller
end:
  ret void
}
; CHECK-LABEL: @faults_are_caught(
; CHECK-NEXT: entry:
; CHECK-NEXT:   invoke void @quiet()
; CHECK-NEXT:           to label %end unwind label %pad
; CHECK:      pad:
; CHECK-NEXT:   %e = cleanuppad within none []
; CHECK-NEXT:   call void @use(i32 1) [ "funclet"(token %e) ]
; CHECK-NEXT:   cleanupret from %e unwind to caller
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @only_resumes() personality ptr @gxx {
entry:
  invoke void @use(i32 0) to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
end:
  ret void
}
; CHECK-LABEL: @only_resumes(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @cleans_up() personality ptr @gxx {
entry:
  invoke void @use(i32 0) to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i32 0)
  resume { ptr, i32 } %e
end:
  ret void
}
; CHECK-LABEL: @cleans_up(
; CHECK-NEXT: entry:
; CHECK-NEXT:   invoke void @use(i32 0)
; CHECK-NEXT:           to label %end unwind label %pad
; CHECK:      pad:
; CHECK-NEXT:   %e = landingpad { ptr, i32 }
; CHECK-NEXT:           cleanup
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   resume { ptr, i32 } %e
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @never_lands() personality ptr @gxx {
entry:
  invoke void @use(i32 0) to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  unreachable
end:
  ret void
}
; CHECK-LABEL: @never_lands(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @empty_cleanup() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @use(i32 0) to label %end unwind label %pad
pad:
  %e = cleanuppad within none []
  cleanupret from %e unwind to caller
end:
  ret void
}
; CHECK-LABEL: @empty_cleanup(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @cleanups_in_a_row() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @use(i32 0) to label %end unwind label %pad
pad:
  %f = cleanuppad within none []
  call void @use(i32 2) [ "funclet"(token %f) ]
  cleanupret from %f unwind label %next
next:
  %e = cleanuppad within none []
  call void @use(i32 1) [ "funclet"(token %e) ]
  cleanupret from %e unwind to caller
end:
  ret void
}
; CHECK-LABEL: @cleanups_in_a_row(
; CHECK-NEXT: entry:
; CHECK-NEXT:   invoke void @use(i32 0)
; CHECK-NEXT:           to label %end unwind label %pad
; CHECK:      pad:
; CHECK-NEXT:   %f = cleanuppad within none []
; CHECK-NEXT:   call void @use(i32 2) [ "funclet"(token %f) ]
; CHECK-NEXT:   call void @use(i32 1) [ "funclet"(token %f) ]
; CHECK-NEXT:   cleanupret from %f unwind to caller
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @dead_handler() personality ptr @ProcessCLRException {
entry:
  invoke void @use(i32 0) to label %end unwind label %pad
pad:
  %s = catchswitch within none [label %h] unwind to caller
h:
  %e = catchpad within %s [i32 0]
  unreachable
end:
  ret void
}
; CHECK-LABEL: @dead_handler(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @handler_may_run_code() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @use(i32 0) to label %end unwind label %pad
pad:
  %s = catchswitch within none [label %h] unwind to caller
h:
  %e = catchpad within %s [i32 0]
  unreachable
end:
  ret void
}
; CHECK-LABEL: @handler_may_run_code(
; CHECK-NEXT: entry:
; CHECK-NEXT:   invoke void @use(i32 0)
; CHECK-NEXT:           to label %end unwind label %pad
; CHECK:      pad:
; CHECK-NEXT:   %s = catchswitch within none [label %h] unwind to caller
; CHECK:      h:
; CHECK-NEXT:   %e = catchpad within %s [i32 0]
; CHECK-NEXT:   unreachable
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @like_pads() personality ptr @gxx {
entry:
  invoke void @use(i32 0) to label %next unwind label %p
next:
  invoke void @use(i32 1) to label %end unwind label %q
p:
  %e = landingpad { ptr, i32 } cleanup
  br label %caught
q:
  %f = landingpad { ptr, i32 } cleanup
  br label %caught
caught:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @like_pads(
; CHECK-NEXT: entry:
; CHECK-NEXT:   invoke void @use(i32 0)
; CHECK-NEXT:           to label %next unwind label %q
; CHECK:      next:
; CHECK-NEXT:   invoke void @use(i32 1)
; CHECK-NEXT:           to label %end unwind label %q
; CHECK:      q:
; CHECK-NEXT:   %f = landingpad { ptr, i32 }
; CHECK-NEXT:           cleanup
; CHECK-NEXT:   call void @use(i32 2)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @unlike_pads() personality ptr @gxx {
entry:
  invoke void @use(i32 0) to label %next unwind label %p
next:
  invoke void @use(i32 1) to label %end unwind label %q
p:
  %e = landingpad { ptr, i32 } cleanup
  br label %caught
q:
  %f = landingpad { ptr, i32 } catch ptr null
  br label %caught
caught:
  call void @use(i32 2)
  br label %end
end:
  ret void
}
; CHECK-LABEL: @unlike_pads(
; CHECK-NEXT: entry:
; CHECK-NEXT:   invoke void @use(i32 0)
; CHECK-NEXT:           to label %next unwind label %p
; CHECK:      next:
; CHECK-NEXT:   invoke void @use(i32 1)
; CHECK-NEXT:           to label %end unwind label %q
; CHECK:      p:
; CHECK-NEXT:   %e = landingpad { ptr, i32 }
; CHECK-NEXT:           cleanup
; CHECK-NEXT:   br label %caught
; CHECK:      q:
; CHECK-NEXT:   %f = landingpad { ptr, i32 }
; CHECK-NEXT:           catch ptr null
; CHECK-NEXT:   br label %caught
; CHECK:      caught:
; CHECK-NEXT:   call void @use(i32 2)
; CHECK-NEXT:   br label %end
; CHECK:      end:
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

define void @like_invokes(i1 %c) personality ptr @gxx {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 0)
  invoke void @die(i32 1) to label %never unwind label %pad
b:
  invoke void @die(i32 2) to label %never unwind label %pad
never:
  unreachable
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret void
}
; CHECK-LABEL: @like_invokes(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %a, label %a.invoke
; CHECK:      a:
; CHECK-NEXT:   call void @use(i32 0)
; CHECK-NEXT:   br label %a.invoke
; CHECK:      a.invoke:
; CHECK-NEXT:   %0 = phi i32 [ 1, %a ], [ 2, %entry ]
; CHECK-NEXT:   invoke void @die(i32 %0)
; CHECK-NEXT:           to label %never unwind label %pad
; CHECK:      never:
; CHECK-NEXT:   unreachable
; CHECK:      pad:
; CHECK-NEXT:   %e = landingpad { ptr, i32 }
; CHECK-NEXT:           cleanup
; CHECK-NEXT:   ret void
; CHECK-NEXT: }

declare i32 @next(i32)
declare i1 @wants_more(i32)

; CHECK-LABEL: @first_result_is_used_in_every_round(
; CHECK: %r = invoke i32 @next(i32 0)
; CHECK: call i1 @wants_more(i32 %r)
; CHECK: invoke i32 @next(i32 1)
define void @first_result_is_used_in_every_round() personality ptr null {
entry:
  %r = invoke i32 @next(i32 0) to label %loop unwind label %pad
loop:
  %more = call i1 @wants_more(i32 %r)
  br i1 %more, label %again, label %end
again:
  %s = invoke i32 @next(i32 1) to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  br label %end
end:
  ret void
}

; CHECK-LABEL: @latest_result_is_used_in_each_round(
; CHECK: invoke i32 @next(i32 %
; CHECK-NOT: invoke i32
define void @latest_result_is_used_in_each_round() personality ptr null {
entry:
  %r = invoke i32 @next(i32 0) to label %loop unwind label %pad
loop:
  %latest = phi i32 [ %r, %entry ], [ %s, %again ]
  %more = call i1 @wants_more(i32 %latest)
  br i1 %more, label %again, label %end
again:
  %s = invoke i32 @next(i32 1) to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  br label %end
end:
  ret void
}
