// An op for each part of ODS that the import has a way of its own for.

include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kit : Dialect { let name = "kit"; let cppNamespace = "::kit"; }
def Other : Dialect { let name = "other"; let cppNamespace = "::other"; }

def Other_Handle : TypeDef<Other, "Handle"> { let mnemonic = "handle"; }

def Kit_Side : I32Enum<"Side", "", [I32EnumCase<"Left", 0, "left">, I32EnumCase<"Right", 1, "right">]> {
  let cppNamespace = "::kit";
}

def Kit_Cell : TypeDef<Kit, "Cell"> {
  let mnemonic = "cell";
  let parameters = (ins EnumParameter<Kit_Side>:$side, DefaultValuedParameter<"unsigned", "1">:$span);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Kit_Tile : TypeDef<Kit, "Tile", [ShapedTypeInterface]> {
  let mnemonic = "tile";
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, "Type":$elementType);
  let hasCustomAssemblyFormat = 1;
}

def Kit_Quad : FixedVectorOfLengthAndType<[4], [F32]>,
               BuildableType<!strconcat("VectorType::get({4}, ", F32.builderCall, ")")>;

def Kit_SplitOp : Op<Kit, "split", [AttrSizedResultSegments]> {
  let results = (outs Variadic<I1>:$flags, Optional<Index>:$count);
  let assemblyFormat = "attr-dict `:` ` ` `[` type($flags) `]` (`->` type($count)^)?";
}

def Kit_BundleOp : Op<Kit, "bundle"> {
  let arguments = (ins VariadicOfVariadic<Index, "sizes">:$parts, DenseI32ArrayAttr:$sizes);
  let assemblyFormat = "$parts attr-dict `:` type($parts)";
}

def Kit_TuneOp : Op<Kit, "tune"> {
  let arguments = (ins UnitProp:$exact, OptionalAttr<DenseI64ArrayAttr>:$steps, OptionalAttr<F32Attr>:$scale,
                       DefaultValuedProp<I64Prop, "1">:$depth);
  let assemblyFormat = "(`exact` $exact^)? (`by` $steps^)? (`at` custom<Scale>($scale)^)? prop-dict attr-dict";
}

def Kit_LanesOp : Op<Kit, "lanes"> {
  let arguments = (ins Other_Handle:$handle);
  let results = (outs Kit_Quad:$lanes);
  let assemblyFormat = "$handle attr-dict";
}

def Kit_CellOp : Op<Kit, "cell"> {
  let results = (outs Kit_Cell:$cell);
  let assemblyFormat = "type($cell) attr-dict";
}

def Kit_ReadOp : Op<Kit, "read", [AllElementTypesMatch<["tile", "lanes"]>, AllShapesMatch<["tile", "lanes"]>]> {
  let arguments = (ins Kit_Tile:$tile);
  let results = (outs AnyVectorOfAnyRank:$lanes);
  let assemblyFormat = "$tile attr-dict `:` type($tile) `to` type($lanes)";
}

def Kit_CallOp : Op<Kit, "call", [CallOpInterface, SymbolUserOpInterface]> {
  let arguments = (ins FlatSymbolRefAttr:$callee);
  let assemblyFormat = "$callee attr-dict";
}

def Kit_JumpOp : Op<Kit, "jump", [BranchOpInterface, Pure, Terminator]> {
  let arguments = (ins Variadic<AnyType>:$carried);
  let successors = (successor AnySuccessor:$target);
  let assemblyFormat = "$target (`(` $carried^ `:` type($carried) `)`)? attr-dict";
}
