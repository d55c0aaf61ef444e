import Lean
import Main
import Verified.Examples
/-!
# What the proofs rest on

`make proofs` runs this file. It fails unless Lean is the pinned version, every declaration uses only
Lean's three standard axioms, and the proved code is the code that gets compiled. An unfinished proof,
and one that trusts the compiler, each show up as a further axiom.
-/
open Lean

def standardAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

def mainTheorems : List Name :=
  [``Verified.sufficient_iff_gaps, ``Verified.tree_complete,
    ``Verified.recount_isOf, ``Verified.check_sound]

def checkVersion : CoreM Unit := do
  let pinned := (← IO.FS.readFile "lean-toolchain").trimAscii.toString
  unless pinned = s!"leanprover/lean4:v{versionStringCore}" do
    throwError "this is Lean {versionStringCore}, and lean-toolchain asks for {pinned}"

/-- A file that nothing imports would escape the other checks. -/
def checkAllAreImported : CoreM Unit := do
  for folder in [`Verified, `Reader] do
    forEachModuleInDir folder.toString fun module => do
      unless (← getEnv).allImportedModuleNames.contains (folder ++ module) do
        throwError "nothing imports {folder ++ module}"

def checkDeclaration (root name : Name) : CoreM Unit := do
  for used in ← collectAxioms name do
    unless used ∈ standardAxioms do throwError "{name} rests on the axiom {used}"
  let env ← getEnv
  if root = `Verified && (isExtern env name || (Compiler.getImplementedBy? env name).isSome) then
    throwError "{name} is compiled from other code than its definition"

run_meta do
  checkVersion
  checkAllAreImported
  let header := (← getEnv).header
  for module in header.moduleNames, contents in header.moduleData do
    if module.getRoot ∈ [`Verified, `Reader, `Main] then
      contents.constNames.forM (checkDeclaration module.getRoot ·)
  for name in mainTheorems do
    IO.println s!"{name} rests on {(← collectAxioms name).toList}"
