; The target adds or changes something that makes it less defined, in a place that is easy to overlook.

declare i8 @get(i8)
declare i64 @strlen(ptr)

define void @src_notproved_freeze_sinks_into_a_loop(i8 %x) {
entry:
  %f = freeze i8 %x
  br label %loop
loop:
  %r = call i8 @get(i8 %f)
  %c = icmp eq i8 %r, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}
define void @tgt_notproved_freeze_sinks_into_a_loop(i8 %x) {
entry:
  br label %loop
loop:
  %f = freeze i8 %x
  %r = call i8 @get(i8 %f)
  %c = icmp eq i8 %r, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}

define void @src_proved_freeze_leaves_a_loop(i8 %x) {
entry:
  br label %loop
loop:
  %f = freeze i8 %x
  %r = call i8 @get(i8 %f)
  %g = freeze i8 %r
  %c = icmp eq i8 %g, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}
define void @tgt_proved_freeze_leaves_a_loop(i8 %x) {
entry:
  %f = freeze i8 %x
  br label %loop
loop:
  %r = call i8 @get(i8 %f)
  %g = freeze i8 %r
  %c = icmp eq i8 %g, 0
  br i1 %c, label %loop, label %end
end:
  ret void
}

define i8 @src_notproved_choice_defeats_strlen(ptr %p) {
  %c = freeze i8 poison
  store i8 %c, ptr %p
  %n = call i64 @strlen(ptr %p)
  ret i8 0
}
define i8 @tgt_notproved_choice_defeats_strlen(ptr %p) {
  %c = freeze i8 poison
  store i8 %c, ptr %p
  %n = call i64 @strlen(ptr %p)
  ret i8 1
}
