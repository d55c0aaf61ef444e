; expect: unsat
(set-logic QF_LRA)
(declare-const e0 Real) (assert (>= e0 (ite (> 45 25) (- 25 45) 0)))
(declare-const e1 Real) (assert (>= e1 (ite (> 24 25) (- 25 24) 0)))
(declare-const e2 Real) (assert (>= e2 (ite (> 25 25) (- 25 25) 0)))
(declare-const size Real) (assert (<= size 1))
(assert (> (- (+ (- 55) (* 25 size)) (+ 0 e0 e1 e2)) 0))
(check-sat)
