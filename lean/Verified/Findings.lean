/-!
# How a check fails

A check gives `.ok` or a finding. Only `.ok` has a meaning in the theorems, so a wrong message or a
wrong kind of finding cannot make a false record pass.
-/
namespace Verified

/-- In the order of their exit codes, 1 to 3. -/
inductive Severity | false | malformed | unconfirmed
  deriving DecidableEq, Inhabited

structure Finding where
  severity : Severity
  reason : String
  deriving Inhabited

abbrev Check := Except Finding

/-- It is expanded in place, so that the reason is put together only on a failure. -/
@[macro_inline] def need (holds : Bool) (reason : String) (severity := Severity.false) : Check Unit :=
  if holds then .ok () else .error ⟨severity, reason⟩

@[macro_inline] def needSome {α : Type} (found : Option α) (reason : String) (severity : Severity) :
    Check α :=
  match found with
  | some value => .ok value
  | none => .error ⟨severity, reason⟩

/-- `culprit` is the first thing that is wrong, if anything is. -/
def needNone {α : Type} (culprit : Option α) (reason : α → String) : Check Unit :=
  match culprit with
  | some wrong => .error ⟨.false, reason wrong⟩
  | none => .ok ()

variable {α β : Type}

@[simp] theorem bind_ok {first : Check α} {next : α → Check β} {result : β} :
    first >>= next = .ok result ↔ ∃ value, first = .ok value ∧ next value = .ok result := by
  cases first <;> simp [bind, Except.bind]

@[simp] theorem need_ok {holds : Bool} {reason : String} {severity : Severity} {done : Unit} :
    need holds reason severity = .ok done ↔ holds := by
  cases holds <;> simp [need]

@[simp] theorem needSome_ok {found : Option α} {reason : String} {severity : Severity} {value : α} :
    needSome found reason severity = .ok value ↔ found = some value := by
  cases found <;> simp [needSome]

@[simp] theorem needNone_ok {culprit : Option α} {reason : α → String} {done : Unit} :
    needNone culprit reason = .ok done ↔ culprit = none := by
  cases culprit <;> simp [needNone]

@[simp] theorem exists_unit {p : Unit → Prop} : (∃ done, p done) ↔ p () :=
  ⟨fun ⟨_, h⟩ => h, fun h => ⟨_, h⟩⟩

end Verified
