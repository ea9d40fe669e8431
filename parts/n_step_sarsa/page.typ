#import "/page_tools.typ": *

This method waits for $n$ steps before it updates a pair. So its target holds $n$ real rewards, and only
then a value from the table.

`n_step_update` is given `steps`, a list of one or more `(state, action, reward)`, oldest first. Suppose
that it holds $m$ steps, with rewards $r_0, ..., r_(m-1)$. The last one led to $s'$, where the next action is
$a'$. The target is
$ G = r_0 + gamma r_1 + dots.c + gamma^(m-1) r_(m-1) + gamma^m Q(s', a'). $
If the last step terminated, use 0 in place of $Q(s', a')$. *Only the first step's pair* $(s, a)$ moves:
$ Q(s, a) <- Q(s, a) + alpha (G - Q(s, a)). $
If your update changes the list `steps`, your loop must allow for that.

In `n_step_sarsa`, every step gets exactly one update, and each episode starts with no steps waiting.

- After each step, choose $a'$ ε-greedily in $s'$. If $n$ steps are now waiting, update the oldest, which
  then waits no longer. Then *take that same action* $a'$.
- When the episode ends, update each step that is still waiting, *oldest first*, before the next `reset`.
  Each of these updates uses the steps from its own to the last, and reads `q` as the one before has left it.
- If the episode was only truncated, choose *one* $a'$ in the last state, although it is never played. All
  the remaining updates use that state and that action.

For example, take $n = 3$ and an episode of four steps, A to D. After step C, the update is given A, B and C.
After step D, there are three updates: with B, C and D, then with C and D, and then with D alone.

#let e = examples.n_step_update
#let (first, second) = e.steps
#let (old, ahead) = (e.q.at(first.at(0)).at(first.at(1)), e.q.at(e.next_state).at(e.next_action))
#let target = first.last() + e.gamma * second.last() + e.gamma * e.gamma * ahead
#example[
  Take the steps #list-of(first) and #list-of(second), with $Q(0, 0) = #n(old)$, $Q(s', a') = #n(ahead)$,
  $alpha = #n(e.alpha)$ and $gamma = #n(e.gamma)$. Then
  $G = #n(first.last()) + #n(e.gamma) dot #n(second.last()) + #n(e.gamma * e.gamma) dot #n(ahead) = #n(target)$,
  and $Q(0, 0)$ becomes $#n(old) + #n(e.alpha) (#n(target) - #n(old)) = #n(e.result.first())$. If the second
  step had terminated, it would become #n(examples.n_step_update_terminated.result.first()).
]

#reading("7.1", "7.2")
