; expect: unsat
(set-logic QF_LRA)
(declare-const size Real) (assert (<= size 1))
(assert (let ((price 25)) (> (+ (- 55) (* price size)
  (ite (> 45 price) (- 45 price) 0)
  (ite (> 24 price) (- 24 price) 0)
  (ite (> 25 price) (- 25 price) 0)) 0)))
(check-sat)
