import Verified.Findings
import Verified.Goals
import Verified.Tree
/-!
# Checking a list of AXps or of CXps

Each set is minimal for the goal, none is there twice, and the first is a smallest.
-/
namespace Verified
open List

def areNew (seen : Std.TreeSet Nat) : List (List Nat) → Bool
  | [] => true
  | first :: rest =>
    let bits := mask first
    !seen.contains bits && areNew (seen.insert bits) rest

def checkListed (name : Nat → String) (key : String) (gap : Nat → Nat) (goal : Nat)
    (features descending : List Nat) (listed : List (List Nat)) : Check Unit := do
  let wrong := listed.find? fun set => !(set.isSublist features && isMinimal gap goal set)
  needNone wrong fun set => s!"{key}: {set.map name} is not one"
  need (areNew ∅ listed) s!"{key}: a set is repeated"
  need (startsWithSmallest gap goal features descending listed)
    s!"{key}: it does not start with a smallest"

theorem nodup_of_areNew {seen : Std.TreeSet Nat} {listed : List (List Nat)} (h : areNew seen listed) :
    listed.Nodup ∧ ∀ set ∈ listed, mask set ∉ seen := by
  induction listed generalizing seen <;> grind [areNew]

theorem checkListed_sound {name : Nat → String} {key : String} {gap : Nat → Nat} {goal : Nat}
    {features descending : List Nat} {listed : List (List Nat)}
    (h : checkListed name key gap goal features descending listed = .ok ()) :
    ListsSome listed (reaching gap goal features) := by
  simp [checkListed] at h
  obtain ⟨each, once, smallest⟩ := h
  exact ⟨fun set isListed => mem_reaching.mpr (each set isListed), (nodup_of_areNew once).1,
    startsWithSmallest_sound smallest⟩

end Verified
