import Reader.Bundle
/-! # The command line -/
open Reader

def usage : String := "usage: xlcverify-verified BUNDLE [--effort N]

Exit 0 means that every row's record is true by the theorem Verified.check_sound. Exit 1 means that a
claim is false, 2 that the bundle is malformed, and 3 that something could not be confirmed, or is
outside this checker's scope. --effort N allows N times the usual memory for a counted row.

What stays trusted is the specification, the reading of the files, the rounding of cells, and Lean."

def run (folder effort : String) : IO UInt32 := do
  let some effort := (digits? effort.toList).filter (0 < ·)
    | IO.eprintln "--effort must be a whole number, 1 or more"; return 2
  if folder.startsWith "-" then IO.eprintln usage; return 2
  let (ended, log) ← (catching (checkBundle folder effort)).run.run {}
  if ended.isOk then .ofNat <$> conclude log else return 2

def main (arguments : List String) : IO UInt32 :=
  match arguments.flatMap fun word => if word.startsWith "--" then word.splitOn "=" else [word] with
  | ["--help"] | ["-h"] => do IO.println usage; return 0
  | [folder] => run folder "1"
  | [folder, "--effort", effort] | ["--effort", effort, folder] => run folder effort
  | _ => do IO.eprintln usage; return 2
