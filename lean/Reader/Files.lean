import Reader.Json
/-!
# A bundle's files

Lines are read as bytes, because Lean's `getLine` would mend text that is not UTF-8 in silence.
-/
namespace Reader
open Lean (Json)
open Verified

/-- For `model.json`, the manifest, and each line of the other files. -/
def mostBytes : Nat := 2 ^ 30

/-- A pipe or a device could keep the checker waiting for ever. -/
def needFile (path : System.FilePath) : ExceptT Finding IO IO.FS.Metadata := do
  let .ok metadata ← path.metadata.toBaseIO | throw ⟨.malformed, s!"there is no file {path}"⟩
  if metadata.type != .file then throw ⟨.malformed, "not a file"⟩
  return metadata

def readJsonFile (path : System.FilePath) : ExceptT Finding IO Json := do
  if mostBytes < (← needFile path).byteSize.toNat then throw ⟨.malformed, "it has over 1 GiB"⟩
  .mk <| pure <| parseJson (← IO.FS.readBinFile path)

/-- What has been read of a file and not yet used is `block`, from `start` on. -/
structure Lines where
  handle : IO.FS.Handle
  block : ByteArray := .empty
  start : Nat := 0

def Lines.open (path : System.FilePath) : ExceptT Finding IO Lines := do
  discard (needFile path)
  return { handle := ← IO.FS.Handle.mk path .read }

/-- The next line with its newline, or all that is left if that has none. -/
partial def Lines.next (lines : Lines) (sofar := ByteArray.empty) :
    ExceptT Finding IO (ByteArray × Lines) := do
  if mostBytes < sofar.size then throw ⟨.malformed, "it has over 1 GiB"⟩
  if let some newline := lines.block.findIdx? (· = '\n'.toUInt8) lines.start then
    return (sofar ++ lines.block.extract lines.start (newline + 1), { lines with start := newline + 1 })
  let sofar := sofar ++ lines.block.extract lines.start lines.block.size
  let further : Lines := { handle := lines.handle, block := ← lines.handle.read 65536 }
  if further.block.isEmpty then return (sofar, further) else further.next sofar

def parseLine (line : ByteArray) : Check Json := do
  need (line[line.size - 1]? = some '\n'.toUInt8) "cut short" .malformed
  parseJson line

end Reader
