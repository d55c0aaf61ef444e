import Verified.Findings
import Verified.Recount
import Verified.Units
/-!
# Finding a graph

Nothing here is proved or trusted, since the graph is tested afterwards.

The layers are made from the top, with a node for each need that can arise. That can double at each
step, so meanwhile the sums of the last gaps are listed from the bottom, always on the narrower side.
Below where the two meet, all the needs up to the next such sum share a node.

The limits count nodes and bytes, and not seconds, so a bundle gets the same answer on every machine.
-/
namespace Verified

def mostNodes : Nat := 8000000
def mostBytesOfCounts : Nat := 1000000000

def metNode : Node := ⟨0, 0, 0, 0⟩

/-- The sums with one more gap, ascending, as far as the goal. -/
def sumsWith (goal gap : Nat) (sums : List Nat) : List Nat :=
  (sums.merge ((sums.map (· + gap)).takeWhile (· ≤ goal))).eraseReps

/-- Nodes, with no edges yet, for these ascending needs. All that are above `remaining` share one. -/
def nodesFor (goal remaining : Nat) (sums : Option (List Nat)) (nodes : Array Node) : List Nat → Array Node
  | [] => nodes
  | need :: later =>
    if need ≤ nodes.back!.most then nodesFor goal remaining sums nodes later
    else
      let sums := sums.map (·.dropWhile (· < need))
      let most := if remaining < need then goal else (sums.map (·.headD goal)).getD need
      nodesFor goal remaining sums (nodes.push { metNode with least := need, most }) later

/-- The place of a need's node, which is not before `place`. -/
def placeFrom (nodes : Array Node) (need place : Nat) : Nat :=
  if h : place < nodes.size then
    if need ≤ nodes[place].most then place else placeFrom nodes need (place + 1)
  else place

def withEdges (nodes below : Array Node) (gap : Nat) : Array Node :=
  nodes.foldl (init := .emptyWithCapacity nodes.size) fun done node =>
    let previous := done.back?.getD metNode
    done.push { node with
      fixing := placeFrom below (node.least - gap) previous.fixing
      releasing := placeFrom below node.least previous.releasing }

/-- None if it takes more than `allowed` nodes, or sums. -/
def growLayers (units : Units) (order : Array Nat) (allowed : Nat) : Option (Array Layer) := do
  let goal := units.keepGoal
  let mut layers : Array Layer := #[]
  let mut nodes := nodesFor goal goal none #[metNode] [goal]
  let mut remaining := total units.gap order.toList
  -- The sums of the last gaps: of none, of one, and so on. A layer uses up the last of these.
  let mut fromBottom := #[[0]]
  let mut bottomWidth := 1
  let mut sumsListed := 0
  let mut nodesMade := 0
  for feature in order do
    let gapsBelow := order.size - layers.size - 1
    while fromBottom.size ≤ gapsBelow && bottomWidth < nodes.size do
      let sums := sumsWith goal (units.gap order[order.size - fromBottom.size]!) fromBottom.back!
      bottomWidth := sums.length
      fromBottom := fromBottom.push sums
      sumsListed := sumsListed + bottomWidth
      guard (sumsListed ≤ allowed)
    let sums := fromBottom[gapsBelow]?
    if sums.isSome then fromBottom := fromBottom.pop

    let gap := units.gap feature
    remaining := remaining - gap
    let needs := nodes.toList.map (·.least)
    let below := nodesFor goal remaining sums #[metNode] (needs.merge (needs.map (· - gap)))
    layers := layers.push ⟨feature, withEdges nodes below gap⟩
    nodes := below
    nodesMade := nodesMade + below.size
    guard (nodesMade ≤ allowed)
  return layers

/-- What `sweep` holds at once: the arrivals at each layer that it multiplies, of up to a digit a depth. -/
def bytesOfCounts (gap : Nat → Nat) (graph : Graph) : Nat :=
  let digitBytes := graph.count.log2 / 8 + 1
  let nextGaps := graph.layers.tail.map (some <| gap ·.feature) ++ [none]
  List.sum <| (graph.layers.zip nextGaps).mapIdx fun depth (layer, nextGap) =>
    if nextGap = some (gap layer.feature) then 0 else layer.nodes.size * depth * digitBytes

def sortByGap (width : Nat) (units : Units) : List Nat :=
  (List.range width).mergeSort (units.gap · ≥ units.gap ·)

def findGraph (effort : Nat) (units : Units) (order : List Nat) : Check Graph := do
  let tooLarge (enough : Nat) := s!"count, ffa: too large to recount; try --effort {enough}"
  let grown := growLayers units order.toArray (mostNodes * effort)
  let layers ← needSome grown (tooLarge (4 * effort)) .unconfirmed
  let graph : Graph := { layers := layers.toList, root := if units.keepGoal = 0 then 0 else 1 }
  let enough := bytesOfCounts units.gap graph / mostBytesOfCounts + 1
  need (enough ≤ effort) (tooLarge enough) .unconfirmed
  return graph

end Verified
