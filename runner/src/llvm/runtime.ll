; The program around a lowered shader. It reads the buffers from standard input, runs the workgroups on several threads,
; and writes messages and then the buffers to standard output. `runtime.rs` puts numbers in place of the names with a dollar.

declare i32 @fflush(ptr)
declare i32 @pause()
declare i32 @pthread_attr_init(ptr)
declare i32 @pthread_attr_setstacksize(ptr, i64)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i64 @fread(ptr, i64, i64, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
declare ptr @calloc(i64, i64)
declare ptr @fdopen(i32, ptr)
declare ptr @memcpy(ptr, ptr, i64)
declare void @_exit(i32) noreturn
declare void @flockfile(ptr)
declare void @funlockfile(ptr)

@reading = private constant [2 x i8] c"r\00"
@writing = private constant [2 x i8] c"w\00"
@no_record = private constant [$FieldBytes x i8] zeroinitializer
@output = internal global ptr null
@buffers = internal global ptr null
@next_group = internal global i64 0
@busy_workers = internal global i64 $Workers

define i32 @main() {
start:
  %input = call ptr @fdopen(i32 0, ptr @reading)
  %output = call ptr @fdopen(i32 1, ptr @writing)
  store ptr %output, ptr @output
  %buffers = call ptr @allocate(i64 $BufferBytes)
  store ptr %buffers, ptr @buffers
  %read = call i64 @fread(ptr %buffers, i64 1, i64 $BufferBytes, ptr %input)
  %is_whole = icmp eq i64 %read, $BufferBytes
  call void @insist(i1 %is_whole)
  call void @send(i64 $Started, i64 0, ptr @no_record, ptr @no_record, i64 0)
  %settings = alloca [32 x i64]
  %thread = alloca i64
  call i32 @pthread_attr_init(ptr %settings)
  call i32 @pthread_attr_setstacksize(ptr %settings, i64 $StackBytes)
  br label %spawn
spawn:
  %count = phi i64 [1, %start], [%next, %spawn]
  %status = call i32 @pthread_create(ptr %thread, ptr %settings, ptr @work, ptr null)
  %has_started = icmp eq i32 %status, 0
  call void @insist(i1 %has_started)
  %next = add i64 %count, 1
  %is_last = icmp eq i64 %count, $Workers
  br i1 %is_last, label %sleep, label %spawn
sleep:
  call i32 @pause()
  br label %sleep
}

define internal void @insist(i1 %holds) noinline {
  br i1 %holds, label %fine, label %exhausted
exhausted:
  call void @_exit(i32 $Exhausted)
  unreachable
fine:
  ret void
}

; The extra line of cache keeps two workers' memory apart.
define internal ptr @allocate(i64 %bytes) {
  %padded = add i64 %bytes, 64
  %memory = call ptr @calloc(i64 %padded, i64 1)
  %is_there = icmp ne ptr %memory, null
  call void @insist(i1 %is_there)
  ret ptr %memory
}

; A message is its kind, a number, the count of its words, the fields of a record, and its words.
define internal void @send(i64 %kind, i64 %number, ptr %record, ptr %words, i64 %count) noinline {
  %head = alloca [3 x i64]
  call void @set(ptr %head, i64 0, i64 %kind)
  call void @set(ptr %head, i64 8, i64 %number)
  call void @set(ptr %head, i64 16, i64 %count)
  %output = load ptr, ptr @output
  call void @flockfile(ptr %output)
  call i64 @fwrite(ptr %head, i64 8, i64 3, ptr %output)
  call i64 @fwrite(ptr %record, i64 1, i64 $FieldBytes, ptr %output)
  call i64 @fwrite(ptr %words, i64 8, i64 %count, ptr %output)
  call i32 @fflush(ptr %output)
  call void @funlockfile(ptr %output)
  ret void
}

define internal void @opsmith_print(ptr %record, i64 %format, ptr %words, i64 %count) {
  call void @send(i64 $Printed, i64 %format, ptr %record, ptr %words, i64 %count)
  ret void
}

; The workgroups that have been handed out still run, so the first to fail is always among those that are reported.
define internal void @opsmith_fault(ptr %record, i64 %site) cold noinline noreturn {
  store atomic i64 $Groups, ptr @next_group monotonic, align 8
  call void @send(i64 $Failed, i64 %site, ptr %record, ptr %record, i64 0)
  call void @retire()
  unreachable
}

; The last worker to come here sends the buffers.
define internal void @retire() noinline noreturn {
  %busy = atomicrmw sub ptr @busy_workers, i64 1 seq_cst
  %is_last = icmp eq i64 %busy, 1
  br i1 %is_last, label %finish, label %sleep
finish:
  %buffers = load ptr, ptr @buffers
  %written = getelementptr i8, ptr %buffers, i64 $WrittenStart
  call void @send(i64 $Finished, i64 0, ptr @no_record, ptr %written, i64 $WrittenWords)
  call void @_exit(i32 0)
  unreachable
sleep:
  call i32 @pause()
  br label %sleep
}

define internal i64 @get(ptr %record, i64 %field) alwaysinline {
  %address = getelementptr i8, ptr %record, i64 %field
  %word = load i64, ptr %address
  ret i64 %word
}

define internal void @set(ptr %record, i64 %field, i64 %word) alwaysinline {
  %address = getelementptr i8, ptr %record, i64 %field
  store i64 %word, ptr %address
  ret void
}

define internal void @set_address(ptr %record, i64 %field, ptr %target) alwaysinline {
  %address = getelementptr i8, ptr %record, i64 %field
  store ptr %target, ptr %address
  ret void
}

; Sets the three fields from %field on.
define internal void @set_three(ptr %record, i64 %field, i64 %x, i64 %y, i64 %z) alwaysinline {
  %first = getelementptr i8, ptr %record, i64 %field
  call void @set(ptr %first, i64 0, i64 %x)
  call void @set(ptr %first, i64 8, i64 %y)
  call void @set(ptr %first, i64 16, i64 %z)
  ret void
}

; Sets them to the place of %index in a box of this width and height.
define internal void @set_place(ptr %record, i64 %field, i64 %index, i64 %width, i64 %height) alwaysinline {
  %x = urem i64 %index, %width
  %row = udiv i64 %index, %width
  %y = urem i64 %row, %height
  %z = udiv i64 %row, %height
  call void @set_three(ptr %record, i64 %field, i64 %x, i64 %y, i64 %z)
  ret void
}

; If no invocation waits, the stride is zero and they take turns with one record.
define internal ptr @record(ptr %first, i64 %index) alwaysinline {
  %distance = mul i64 %index, $RecordStride
  %record = getelementptr i8, ptr %first, i64 %distance
  ret ptr %record
}

define internal ptr @work(ptr %unused) {
start:
  %buffers = load ptr, ptr @buffers
  %image = getelementptr i8, ptr %buffers, i64 $SharedStart
  %shared = call ptr @allocate(i64 $SharedBytes)
  %first = call ptr @allocate(i64 $AllRecordBytes)
  %memories = call ptr @allocate(i64 $AllPrivateBytes)
  br label %fill
fill:
  %index = phi i64 [0, %start], [%next_index, %fill]
  %record = call ptr @record(ptr %first, i64 %index)
  %distance = mul i64 %index, $PrivateStride
  %memory = getelementptr i8, ptr %memories, i64 %distance
  call void @set_address(ptr %record, i64 $Buffers, ptr %buffers)
  call void @set_address(ptr %record, i64 $Shared, ptr %shared)
  call void @set_address(ptr %record, i64 $Memory, ptr %memory)
  call void @set_address(ptr %record, i64 $First, ptr %first)
  call void @set(ptr %record, i64 $Stride, i64 $RecordStride)
  call void @set(ptr %record, i64 $SubgroupSize, i64 $SubgroupLanes)
  call void @set(ptr %record, i64 $Invocations, i64 $Lanes)
  call void @set_three(ptr %record, i64 $SizeX, i64 $GroupWidth, i64 $GroupHeight, i64 $GroupDepth)
  call void @set_three(ptr %record, i64 $CountX, i64 $GridWidth, i64 $GridHeight, i64 $GridDepth)
  %next_index = add i64 %index, 1
  %is_filled = icmp eq i64 %next_index, $Lanes
  br i1 %is_filled, label %take, label %fill
take:
  %batch = atomicrmw add ptr @next_group, i64 $Batch monotonic
  %is_there = icmp ult i64 %batch, $Groups
  br i1 %is_there, label %run, label %done
run:
  %group = phi i64 [%batch, %take], [%next_group, %run]
  call ptr @memcpy(ptr %shared, ptr %image, i64 $SharedBytes)
  call void @run_group(ptr %first, i64 %group)
  %next_group = add i64 %group, 1
  %count = sub i64 %next_group, %batch
  %is_full = icmp eq i64 %count, $Batch
  %is_last = icmp eq i64 %next_group, $Groups
  %is_over = or i1 %is_full, %is_last
  br i1 %is_over, label %report, label %run
report:
  call void @send(i64 $Advanced, i64 %batch, ptr @no_record, ptr @no_record, i64 0)
  br label %take
done:
  call void @retire()
  unreachable
}

define internal void @run_group(ptr %first, i64 %group) {
start:
  %waits = icmp ne i64 $RecordStride, 0
  br label %each
each:
  %index = phi i64 [0, %start], [%next, %started]
  %record = call ptr @record(ptr %first, i64 %index)
  call void @set_place(ptr %record, i64 $GroupX, i64 %group, i64 $GridWidth, i64 $GridHeight)
  call void @set_place(ptr %record, i64 $LocalX, i64 %index, i64 $GroupWidth, i64 $GroupHeight)
  call void @set(ptr %record, i64 $LocalIndex, i64 %index)
  call void @set(ptr %record, i64 $Steps, i64 $StepLimit)
  br i1 %waits, label %queue, label %alone
queue:
  ; Any position that is for a subgroup will do.
  call void @set(ptr %record, i64 $Position, i64 2)
  br label %started
alone:
  call void @opsmith.invoke(ptr %record)
  br label %started
started:
  %next = add i64 %index, 1
  %is_last = icmp eq i64 %next, $Lanes
  br i1 %is_last, label %all_started, label %each
all_started:
  br i1 %waits, label %round, label %done

; Each subgroup runs until it is done or waits for the others. Then those that wait go on.
round:
  call void @run_subgroups(ptr %first)
  %position = call i64 @earliest(ptr %first, i64 0, i64 $Lanes)
  %is_done = icmp eq i64 %position, 0
  br i1 %is_done, label %done, label %release
release:
  call void @release(ptr %first, i64 0, i64 $Lanes, i64 %position)
  br label %round
done:
  ret void
}

define internal void @run_subgroups(ptr %first) {
start:
  br label %each
each:
  %from = phi i64 [0, %start], [%from, %release], [%full, %blocked]
  %full = add i64 %from, $SubgroupLanes
  %has_more = icmp ult i64 %full, $Lanes
  %to = select i1 %has_more, i64 %full, i64 $Lanes
  %position = call i64 @earliest(ptr %first, i64 %from, i64 %to)
  %is_done = icmp eq i64 %position, 0
  %scope = and i64 %position, $WaitsForWorkgroup
  %waits_for_others = icmp ne i64 %scope, 0
  %is_blocked = or i1 %is_done, %waits_for_others
  br i1 %is_blocked, label %blocked, label %release
release:
  call void @release(ptr %first, i64 %from, i64 %to, i64 %position)
  br label %each
blocked:
  br i1 %has_more, label %each, label %done
done:
  ret void
}

; The lowest position where one of these invocations waits, or zero if all are done.
define internal i64 @earliest(ptr %first, i64 %from, i64 %to) noinline {
start:
  br label %each
each:
  %index = phi i64 [%from, %start], [%next, %each]
  %least = phi i64 [-1, %start], [%new_least, %each]
  %record = call ptr @record(ptr %first, i64 %index)
  %position = call i64 @get(ptr %record, i64 $Position)
  %rank = sub i64 %position, 1
  %is_earlier = icmp ult i64 %rank, %least
  %new_least = select i1 %is_earlier, i64 %rank, i64 %least
  %next = add i64 %index, 1
  %is_last = icmp eq i64 %next, %to
  br i1 %is_last, label %done, label %each
done:
  %earliest = add i64 %new_least, 1
  ret i64 %earliest
}

; Lets those of them that wait at %position go on. Each must see who the others are.
define internal void @release(ptr %first, i64 %from, i64 %to, i64 %position) noinline {
start:
  br label %mark
mark:
  %marked = phi i64 [%from, %start], [%next_marked, %mark]
  %candidate = call ptr @record(ptr %first, i64 %marked)
  %own = call i64 @get(ptr %candidate, i64 $Position)
  %is_there = icmp eq i64 %own, %position
  %mark_word = zext i1 %is_there to i64
  call void @set(ptr %candidate, i64 $IsActive, i64 %mark_word)
  %next_marked = add i64 %marked, 1
  %are_marked = icmp eq i64 %next_marked, %to
  br i1 %are_marked, label %each, label %mark
each:
  %index = phi i64 [%from, %mark], [%next, %passed]
  %record = call ptr @record(ptr %first, i64 %index)
  %flag = call i64 @get(ptr %record, i64 $IsActive)
  %is_active = icmp ne i64 %flag, 0
  br i1 %is_active, label %resume, label %passed
resume:
  call void @set(ptr %record, i64 $Position, i64 0)
  call void @opsmith.invoke(ptr %record)
  br label %passed
passed:
  %next = add i64 %index, 1
  %is_last = icmp eq i64 %next, %to
  br i1 %is_last, label %done, label %each
done:
  ret void
}
