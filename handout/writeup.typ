// `taxikit release` typesets this, and passes in every number: see taxikit/building/writeup.py.
#let data = json(bytes(sys.inputs.data))
#let (course, limits, taxi: runs) = data.settings
#let taxi = data.taxi
#let title = "Model-free reinforcement learning on Taxi"

#set document(title: title, date: none)
#set page(paper: "us-letter", margin: (x: 2.4cm, y: 1.8cm), numbering: "1")
#set text(size: 10.5pt, lang: "en")
#set par(justify: true)
#set table(stroke: (x, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(200) }), inset: (x: 6pt, y: 4pt))
#show table: set par(justify: false)
#show table.cell.where(y: 0): strong
#show heading: set block(above: 1.4em, below: 0.8em)
#show raw.where(block: true): set text(size: 8.5pt)

#let n(value) = str(calc.round(value, digits: 4))
#let count(value) = str(value).rev().replace(regex("(\d{3})\B"), m => m.text + ",").rev()
#let list-of(values) = "(" + values.map(n).join(", ") + ")"
#let panel(label, colour, body) = block(
  width: 100%, inset: 8pt, fill: colour.lighten(92%), stroke: (left: 2pt + colour), breakable: false,
)[*#label* #body]
#let example = panel.with("Example.", rgb("#0072b2"))
#let part(number) = heading[§#number #h(0.4em) #data.parts.at(number - 1)]
#let write(..names) = raw(
  names.pos().map(name => name + "(" + data.signatures.at(name).join(", ") + ")").join("\n"),
  block: true,
)

#align(center)[
  #text(size: 18pt, weight: "bold", title) \
  #v(2pt)
  #course.name #h(2em) Due: #course.due #h(2em) #n(data.rubric.map(test => test.max_score).sum()) points
]

You will write ε-greedy action selection, Monte Carlo control, TD(0), SARSA and Q-learning, and
watch them teach a taxi to deliver passengers. Fill in the eleven functions in `agents.py`, in the
order of §1 to §5. After each part, run `pytest -k part1` (and so on), and fix the first problem
that it reports. Upload `agents.py` to Gradescope. `README.md` has the set-up.

= Taxi

#let stands = (R: red, G: green, Y: rgb("#e6b800"), B: blue)
#grid(
  columns: (auto, 1fr), gutter: 1.6em, align: horizon,
  grid(
    columns: 5 * (0.75cm,), rows: 0.75cm, align: center + horizon,
    ..for row in range(5) {
      let line = taxi.map.at(row + 1).clusters()
      for column in range(5) {
        let letter = line.at(2 * column + 1)
        let side(wall) = if wall { 1.8pt } else { 0.3pt + luma(200) }
        (grid.cell(
          fill: if letter in stands { stands.at(letter).lighten(60%) },
          stroke: (
            left: side(line.at(2 * column) == "|"), right: side(line.at(2 * column + 2) == "|"),
            top: side(row == 0), bottom: side(row == 4),
          ),
          strong(letter),
        ),)
      }
    },
  ),
  [
    A passenger waits at one of four stands (Red, Green, Yellow, Blue) and wants to go to another.
    Thick lines are walls. A *state* is one integer that encodes the taxi's cell (25), where the
    passenger is (4 stands, or on board) and the destination (4): #taxi.states states, of which
    #taxi.starts can be starts.

    The *actions* are #taxi.actions.enumerate().map(((number, name)) => [#number~#name]).join(", ").
    The *reward* is +20 for a delivery, −10 for an illegal pick-up or drop-off, and −1 for any
    other step. The *time limit* is #taxi.time_limit steps. The best possible policy earns
    #n(taxi.best) on average.
  ],
)

```python
state, info = env.reset()
next_state, reward, terminated, truncated, info = env.step(action)
```

*`terminated` against `truncated`.* Either one ends the episode, but they mean different things.
`terminated` says that the task is over (the passenger is delivered), so nothing more can be
earned. `truncated` says only that the clock ran out: the state reached is as good as it ever was,
so a TD target still uses its value, which is called _bootstrapping_. If both are true, the step
terminated.

#panel("Old Gym code.", rgb("#d55e00"))[
  The lecture's sample, like most tutorials, was written for the retired `gym` package, and
  crashes today. A file that imports `gym` earns no Taxi points until that line is fixed.
  #table(
    columns: (auto, 1fr),
    [Old], [Now],
    `import gym`, `import gymnasium as gym`,
    `gym.make("Taxi-v2")`, [`gym.make("Taxi-v4")`; inside a loop, use the `env` that you are given],
    `state = env.reset()`, `state, info = env.reset()`,
    `s, r, done, info = env.step(a)`, `s, r, terminated, truncated, info = env.step(a)`,
  )
]

= The rules

Code that keeps these rules is right, however it is written.

+ `q` (states × actions), `v` and a row `q_values` are float64 arrays; `counts` is an integer array
  shaped like `q`. The caller supplies them, with any starting values. Update them *in place*, as
  learning goes: TD methods after each step, Monte Carlo after each episode. An update changes no
  other entry, terminal rows included, and what it returns is ignored.
+ ε-greedy is as in §1. Among tied best actions, any rule is right. Do not use the action mask.
+ A step that `terminated` has no future value, whatever the table holds for the state that it
  reached. A step that was only `truncated` ends the episode, and in TD methods still bootstraps.
+ `mc_update` is first-visit, by state-action pair, as in §2.
+ A loop plays exactly `episodes` episodes, and returns each one's undiscounted total reward.
  `epsilon` is a function there: episode $k$, counted from 0, uses `epsilon(k)`.
+ SARSA takes the very action that it put in its target.
+ `env` is a seeded Gymnasium environment with discrete spaces, *not always Taxi*: its size and time
  limit vary. Learn only through `reset` and `step`, from varied starts. `rng` is a
  `numpy.random.Generator`, with `rng.random()`, `rng.integers(n)` and `rng.choice`; other sources of randomness are accepted.

An episode is a `reset` followed by at least one `step`. Spare resets, varying seeds, `render`,
`close` and repeated calls of `epsilon` or `policy` are all accepted. `rewards` and `episode` are
lists that you may change, and rewards can be integers. Return any kind of sequence, and any kind of
integer for an action. "Exactly" means within rounding, about $10^(-9)$.

#part(1)
#write("epsilon_greedy_probs", "epsilon_greedy")

An agent that always takes its best-looking action never finds out that another is better. An
ε-greedy agent picks uniformly from _all_ the actions $cal(A)$ with probability $epsilon$, and
otherwise takes the best:
$ pi(a | s) = epsilon / abs(cal(A)) + cases(1 - epsilon quad & "if" a "is the best action in" s, 0 & "otherwise.") $
The first function returns these probabilities. The second returns one action drawn with them.

#let e = data.examples.epsilon_greedy_probs
#example[With values #list-of(e.q_values) and $epsilon = #n(e.epsilon)$, the probabilities are #list-of(e.result).]

#part(2)
#write("discounted_returns", "mc_update", "mc_control")

Write $r_t$ for the reward of step $t$, `rewards[t]`. The return from step $t$ of an episode with
$T$ steps is
$ G_t = r_t + gamma r_(t+1) + gamma^2 r_(t+2) + dots.c + gamma^(T-1-t) r_(T-1). $
An `episode` is a list of `(state, action, reward)`. Each state-action pair in it moves *once*,
towards the return from its *first* visit. (The lecture's slide can be read as every-visit. Here it
is first-visit, and the same state with another action is another pair.)
$ Q(s_t, a_t) <- Q(s_t, a_t) + alpha (G_t - Q(s_t, a_t)) $
With `alpha=None`, first add one to the pair's entry $N$ in `counts`, and use $1 slash N$ for
$alpha$, which keeps a running mean. Otherwise `counts` does not matter.

`mc_control` plays each episode ε-greedily and then learns from it, truncated or not, using only the
rewards that it saw. It takes either kind of `alpha`, and starts its counts at zero.

#let e = data.examples.mc_update
#let g = data.examples.discounted_returns.result
#example[
  Take the episode #e.episode.map(list-of).join(", "), with $gamma = #n(e.gamma)$. Its returns are
  #list-of(g). From a table of zeros, with $alpha = #n(e.alpha)$, $Q(0, 0)$ becomes #n(e.result.at(0))
  and $Q(1, 1)$ becomes #n(e.result.at(1)). The last step is a second visit, so nothing moves
  towards #n(g.last()).
]

#part(3)
#write("td0_update", "td0_prediction")

TD(0) does not wait for the return. After each step from $s$ to $s'$, it stands the next state's
value in for the rest of the episode:
$ V(s) <- V(s) + alpha (r + gamma V(s') - V(s)), quad "with 0 for" V(s') "if the step terminated." $
`td0_prediction` estimates the values of a policy that it is given. `policy(state)` returns an
action, and may be random.

#let worked(e, symbol, old, ahead) = [
  #symbol becomes $#n(old) + #n(e.alpha) (#n(e.reward) + #n(e.gamma) dot #n(ahead) - #n(old)) = #n(e.result.first())$.
  Had the step terminated, it would become #n(e.if_terminated.first()).
]
#let e = data.examples.td0_update
#example[
  With $V(s) = #n(e.v.at(0))$, $r = #n(e.reward)$, $V(s') = #n(e.v.at(1))$, $alpha = #n(e.alpha)$ and
  $gamma = #n(e.gamma)$: #worked(e, $V(s)$, e.v.at(0), e.v.at(1))
]

#part(4)
#write("sarsa_update", "sarsa")

SARSA is _on-policy_: it learns the values of the ε-greedy policy that it follows. After each step,
choose the next action $a'$ ε-greedily in $s'$, update, and then *take that same action*:
$ Q(s, a) <- Q(s, a) + alpha (r + gamma Q(s', a') - Q(s, a)), quad "with 0 for" Q(s', a') "if the step terminated." $
At a truncation, choose $a'$ for the target as usual, though it is never played.

#let e = data.examples.sarsa_update
#let (old, row) = (e.q.at(e.state).at(e.action), e.q.at(e.next_state))
#example[
  With $Q(s, a) = #n(old)$, $r = #n(e.reward)$, values #list-of(row) in $s'$, $a' = #e.next_action$,
  $alpha = #n(e.alpha)$ and $gamma = #n(e.gamma)$: #worked(e, $Q(s, a)$, old, row.at(e.next_action))
]

#part(5)
#write("q_learning_update", "q_learning")

Q-learning is _off-policy_: it acts ε-greedily, but learns the values of acting greedily.
$ Q(s, a) <- Q(s, a) + alpha (r + gamma max_(a') Q(s', a') - Q(s, a)), quad "with 0 for the max if the step terminated." $

#example[On the step from §4: #worked(data.examples.q_learning_update, $Q(s, a)$, old, calc.max(..row))]

= How it is scored

/ exact: One function gives the right values; for `epsilon_greedy`, the right distribution.
/ loop: On small environments, your loop chose its actions and changed its table as the algorithm
  must, for the steps that it took. Its totals score separately.
/ taxi: Your loop passed its check of acting and learning. On Taxi, running on your own functions
  alone, it reaches the threshold, and its table is the algorithm's result for the steps taken.

One mistake costs once. A wrong or missing function loses its own points, and any Taxi points that
it spoils. If a loop, `epsilon_greedy` or `mc_update` fails only because it calls that function,
Gradescope tries it again with a right version, and it keeps its points. One update function that
calls another gets no such help.

#let when = (after_due_date: "shown after the due date", after_published: "shown with the grades", hidden: "not shown")
#let rubric(tests) = table(
  columns: (auto, 1fr, auto, auto), align: (left, left, left, right), inset: (x: 4pt, y: 3pt),
  [], [Check], [Kind], [Pts],
  ..for test in tests {
    let note = when.at(test.at("visibility", default: "visible"), default: none)
    (test.at("number", default: ""), [#test.name #if note != none [_(#note)_]], test.extra_data.kind, n(test.max_score))
  },
)
#let half = calc.floor(data.rubric.len() / 2)
#block(breakable: false, text(size: 8.5pt, grid(
  columns: (1fr, 1fr), gutter: 1em, rubric(data.rubric.slice(0, half)), rubric(data.rubric.slice(half)),
)))

For control, the Taxi score is the greedy policy's mean undiscounted return over all #taxi.starts
starts (first best action, at most #taxi.time_limit steps). For TD(0) it is the RMS error over those
starts, against the true discounted values of the given policy, which is an optimal one. The score is
taken every #data.checkpoint episodes, and reaching the threshold once is enough. You get
#limits.taxi_attempts #if limits.taxi_attempts == 1 [seed] else [seeds]. The grader passes in these
settings, so there is nothing to tune:

#align(center, block(breakable: false, table(
  columns: 7, align: left,
  [Loop], [Episodes], $alpha$, $gamma$, [$epsilon$, in a straight line], [Table starts at], [Threshold],
  ..for (name, run) in runs {
    let ramp = run.epsilon
    (
      raw(name), count(run.episodes), n(run.alpha), n(run.gamma),
      if ramp == none [–] else [#n(ramp.start) to #n(ramp.end) by episode #count(ramp.over)],
      n(run.initial_value), if ramp == none [error ≤ #n(run.threshold)] else [return ≥ #n(run.threshold)],
    )
  },
)))

Code that runs for #n(limits.stall_seconds) seconds without taking a step or returning is stopped, as is
code that needs more than #n(limits.reply_seconds) seconds for one batch of episodes, or
#n(limits.total_seconds) in all (a typical upload needs a few). It may use #limits.memory_mb MB of memory. An upload may hold #limits.upload_mb MB and
#count(limits.upload_files) files. Gradescope does not show what your code prints.

= Experiments and questions

`python experiments.py` runs the lectures' experiments on your functions, and draws them to
`figures/`. `python watch.py` shows your taxi driving, and draws its policy on the map. Look at each
figure, and test your understanding on these questions. They are not part of the upload.

+ *curves.* Which method needs the most episodes, and why? Why is the reward earned while learning
  sometimes lower than the greedy policy's return, and sometimes higher?
+ *explore.* Why does greedy Monte Carlo never find the reward of 10? Why is $epsilon = 0.1$ seldom
  enough? What does the right-hand panel promise about improving an ε-greedy policy?
+ *prediction.* With the same step size and the same episodes, why does TD(0) end with the smaller
  error? Does counting every visit help?
+ *cliff.* Q-learning finds the shorter path, yet earns less. Why? Which would you run on a real robot?
+ *glie.* What does a fixed $epsilon$ cost SARSA in the long run? Why does the decaying one still
  level off a little short of the optimum?
+ *offpolicy.* The log was written by a policy that almost never delivers. How can Q-learning get the
  optimal values from it, and what would SARSA's update learn instead?
+ *shaping.* Both dense rewards pay for moving towards the goal. Why does only one of them leave the best policy unchanged?
+ *sweep.* Which of $alpha$, $gamma$ and $epsilon$ matters most here? Why would the best $alpha$ be a
  poor choice if the taxi sometimes skidded?
