// RUN: opsmith opt --split-input-file --verify-diagnostics --spirv-structurize
// RUN: opsmith opt --split-input-file --spirv-structurize | opsmith opt --split-input-file --spirv-structurize

// A variable from before a selection needs no result. A phi does, and so does a value that only one arm lets out.
spirv.module Logical GLSL450 {
  spirv.func @selections(%c: i1, %x: i32) -> i32 "None" {
    %variable = spirv.Variable : !spirv.ptr<i32, Function>
    spirv.SelectionMerge ^first control(Flatten)
    spirv.BranchConditional %c, ^store, ^first(%x : i32)
  ^store:
    spirv.Store "Function" %variable, %x : i32
    %twice = spirv.IAdd %x, %x : i32
    spirv.Branch ^first(%twice : i32)
  ^first(%phi: i32):
    spirv.SelectionMerge ^second
    spirv.Switch %phi : i32, [default: ^leave, 1: ^load, 2: ^load]
  ^leave:
    spirv.ReturnValue %x : i32
  ^load:
    %one = spirv.Constant 1 : i32
    %loaded = spirv.Load "Function" %variable : i32
    spirv.Branch ^second
  ^second:
    %sum = spirv.IAdd %loaded, %one : i32
    spirv.ReturnValue %sum : i32
  }
}

// -----

// A conditional `break` keeps its selection flat, inside the loop's region.
spirv.module Logical GLSL450 {
  spirv.func @conditional_break(%c: i1, %x: i32) -> i32 "None" {
    spirv.Branch ^header(%x : i32)
  ^header(%i: i32):
    spirv.LoopMerge ^exit, ^continue control(Unroll)
    spirv.Branch ^body
  ^body:
    // expected-warning @below {{this selection stays flat: a branch leaves it for a block other than its merge block}}
    spirv.SelectionMerge ^rest
    // expected-note @+3 {{at this 'spirv.Branch'}}
    spirv.BranchConditional %c, ^break, ^rest
  ^break:
    spirv.Branch ^exit
  ^rest:
    spirv.Branch ^continue
  ^continue:
    %next = spirv.IAdd %i, %x : i32
    spirv.Branch ^header(%next : i32)
  ^exit:
    spirv.ReturnValue %i : i32
  }
}

// -----

// A selection ends at the header of a loop of one block, whose value leaves two regions.
spirv.module Logical GLSL450 {
  spirv.func @nested(%c: i1, %x: i32) -> i32 "None" {
    spirv.SelectionMerge ^end
    spirv.BranchConditional %c, ^inner, ^leave
  ^leave:
    spirv.ReturnValue %x : i32
  ^inner:
    spirv.SelectionMerge ^header
    spirv.BranchConditional %c, ^arm, ^header(%x : i32)
  ^arm:
    %twice = spirv.IAdd %x, %x : i32
    spirv.Branch ^header(%twice : i32)
  ^header(%i: i32):
    %next = spirv.IAdd %i, %x : i32
    spirv.LoopMerge ^exit, ^header
    spirv.BranchConditional %c, ^header(%next : i32), ^exit
  ^exit:
    spirv.Branch ^end
  ^end:
    spirv.ReturnValue %next : i32
  }
}

// -----

// A continue construct of several blocks becomes one.
spirv.module Logical GLSL450 {
  spirv.func @long_continue(%c: i1, %x: i32) "None" {
    spirv.Branch ^header(%x : i32)
  ^header(%i: i32):
    spirv.LoopMerge ^exit, ^continue
    spirv.BranchConditional %c, ^continue, ^exit
  ^continue:
    spirv.SelectionMerge ^joined
    spirv.BranchConditional %c, ^arm, ^joined(%i : i32)
  ^arm:
    spirv.Branch ^joined(%x : i32)
  ^joined(%phi: i32):
    spirv.Branch ^latch(%phi : i32)
  ^latch(%next: i32):
    spirv.Branch ^header(%next : i32)
  ^exit:
    spirv.Return
  }
}

// -----

// `^dead` never runs, but after a region it would count as a way to `^end` that does not define `%twice`.
spirv.module Logical GLSL450 {
  spirv.func @dead_merge(%c: i1, %x: i32) -> i32 "None" {
    // expected-warning @below {{code that never runs would keep a value from reaching its use}}
    spirv.SelectionMerge ^end
    spirv.BranchConditional %c, ^inner, ^define
  ^inner:
    spirv.SelectionMerge ^dead
    spirv.BranchConditional %c, ^leave, ^leave
  ^leave:
    spirv.ReturnValue %x : i32
  ^dead:
    spirv.Branch ^end
  ^define:
    %twice = spirv.IAdd %x, %x : i32
    spirv.Branch ^end
  ^end:
    // expected-note @below {{at this 'spirv.ReturnValue'}}
    spirv.ReturnValue %twice : i32
  }
}
