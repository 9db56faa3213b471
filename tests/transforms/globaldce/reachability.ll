; RUN: qedopt -S -passes=globaldce %s | FileCheck %s --implicit-check-not=dead

$live_group = comdat any
$dead_group = comdat any

; CHECK: @table = internal constant
; CHECK: @in_the_group = linkonce_odr global
; CHECK: @llvm.used = appending global
; CHECK: @named_by_metadata = internal global
; CHECK: @exported = alias
@table = internal constant [1 x ptr] [ptr getelementptr (i8, ptr @through_table, i64 1)]
@dead_table = private constant [1 x ptr] [ptr @dead_one]
@in_the_group = linkonce_odr global i32 0, comdat($live_group)
@dead_member = linkonce_odr global i32 0, comdat($dead_group)
@llvm.used = appending global [1 x ptr] [ptr @asked_for], section "llvm.metadata"
@named_by_metadata = internal global i32 0
@exported = alias void (), ptr @aliased
@dead_alias = internal alias void (), ptr @aliased

declare void @dead_declaration()

; CHECK: define internal void @through_table
; CHECK: define internal void @asked_for
; CHECK: define internal void @aliased
; CHECK: define linkonce_odr void @live_group
; CHECK: define weak void @for_the_linker
define internal void @through_table() { ret void }
define internal void @asked_for() { ret void }
define internal void @aliased() { ret void }
define linkonce_odr void @live_group() comdat { ret void }
define weak void @for_the_linker() { ret void }

define internal void @dead_one() {
  call void @dead_two()
  ret void
}

define available_externally void @dead_two() {
  call void @dead_one()
  call void @dead_declaration()
  ret void
}

define ptr @root() {
  call void @live_group()
  ret ptr @table
}

; CHECK: !DITemplateValueParameter(name: "f", value: ptr poison)
!notes = !{!0, !1}
!0 = !{ptr @named_by_metadata}
!1 = !DITemplateValueParameter(name: "f", value: ptr @dead_one)
