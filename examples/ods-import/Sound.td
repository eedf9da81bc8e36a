// A small dialect for sound. After an edit, run `scripts/check-ods target/debug --update` to import it again.

include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Sound_Dialect : Dialect {
  let name = "sound";
  let summary = "Makes and mixes tracks.";
  let cppNamespace = "::sound";
}

def Sound_Track : TypeDef<Sound_Dialect, "Track"> {
  let mnemonic = "track";
  let summary = "Samples at some rate.";
  let parameters = (ins "int64_t":$sampleRate);
  let assemblyFormat = "`<` $sampleRate `>`";
}

def Sound_Wave : I32EnumAttr<"Wave", "The shape of a tone.", [
  I32EnumAttrCase<"Sine", 0, "sine">,
  I32EnumAttrCase<"Square", 1, "square">,
]>;

def Sound_ToneOp : Op<Sound_Dialect, "tone", [Pure]> {
  let summary = "A steady tone.";
  let arguments = (ins F32:$pitch, DefaultValuedAttr<Sound_Wave, "Wave::Sine">:$waveShape);
  let results = (outs Sound_Track:$track);
  let assemblyFormat = "$pitch (`as` $waveShape^)? attr-dict `:` type($track)";
}

def Sound_MixOp : Op<Sound_Dialect, "mix", [Pure, AttrSizedOperandSegments]> {
  let summary = "Adds tracks up, and perhaps limits the sum.";
  let arguments = (ins Variadic<Sound_Track>:$tracks, Optional<F32>:$limit, DenseF32ArrayAttr:$gains);
  let results = (outs Sound_Track:$sum);
  let assemblyFormat = "$tracks `by` $gains (`under` $limit^)? attr-dict `:` type($tracks) `->` type($sum)";
  let hasVerifier = 1;
}
