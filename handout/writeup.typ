// The write-up: the text that every assignment shares, around the pages of the chosen parts.
// It is typeset for three media: "pdf", "html" and "notebook". page_tools.typ explains the pages.
#import "page_tools.typ": *
#import "formulas.typ": with-tex, with-words
#import "taxi_map.typ": taxi-map

#let (course, limits, policy, world, taxi: runs) = data.settings
#let (taxi, checks, medium) = data
#let in-notebook = medium == "notebook"
#let n = n.with(digits: 9) // a setting is printed whole
#let count(value) = str(value).rev().replace(regex("(\d{3})\B"), m => m.text + ",").rev()
#let some(number, noun) = count(number) + " " + noun + if number != 1 { "s" }
#let takes(name) = data.parts.any(part => part.functions.any(function => name in function.takes))
#let has-kind(kind) = checks.any(check => check.extra_data.kind == kind)
#let is-bonus(check) = check.extra_data.at("bonus", default: false)
#let points(checks) = checks.map(check => check.max_score).sum(default: 0)
// The notebook has a cell for each section, and puts its code between them.
#let section(id, body) = if medium == "pdf" { body } else { html.section(id: id, body) }

#set document(title: course.title, date: none)
#set text(size: 10.5pt, lang: "en", font: data.at("fonts", default: "Libertinus Serif"))
#show: body => if medium == "pdf" {
  let paper = if course.paper == "a4" { "a4" } else { "us-letter" }
  set page(paper: paper, margin: (x: 2.4cm, y: 2cm), numbering: "1")
  set table(stroke: (x, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(200) }), inset: (x: 6pt, y: 3.5pt))
  show table.cell.where(y: 0): set text(weight: "bold")
  show title: set text(size: 18pt)
  show heading: set block(above: 1.4em, below: 0.8em)
  show raw.where(block: true): set text(size: 8.5pt)
  show raw.where(block: true): set block(sticky: true)
  with-words(body)
} else {
  html.style(read("writeup.css"))
  html.main(if in-notebook { with-tex(body) } else { body })
}

#section("title")[
  #title()

  #let extra = points(checks.filter(is-bonus))
  #course.name \
  Due: #course.due \
  #n(points(checks) - extra) points#if extra > 0 [, and up to #n(extra) more as extra credit].
  Release #raw(data.stamp).

  // The instructor's text is a string, so nothing in it is read as markup.
  #for paragraph in data.intro {
    if medium == "pdf" { par(paragraph) } else { html.p(dir: auto, paragraph) }
  }

  #let yours = data.parts.filter(part => not part.given)
  You will write #some(yours.map(part => part.functions.len()).sum(), "function"), in
  #some(yours.len(), "part"): #yours.map(part => part.title).join("; ").

  #if in-notebook [
    Run the set-up cell first. Then work through the parts in order. Fill in each function, run its
    cell, and run the `check` cell below it. Fix the first problem that it reports. When you finish,
    save this notebook and upload it to Gradescope. In Colab, choose File, Download, Download .ipynb.
  ] else [
    Fill them in, in order, in `agents.py`. After each part, run its tests, as in
    #raw("pytest -k part" + str(yours.first().number)), and fix the first problem that they report.
    #raw("python explain.py " + data.first_check) replays the case on which that check fails.
    When you finish, upload `agents.py` to Gradescope. `README.md` explains the set-up. If you prefer
    Jupyter or Colab, work in `assignment.ipynb` and upload that file instead.
  ]
  Gradescope shows the release too. If it is not #raw(data.stamp), download the assignment again.
]

#section("rules")[
  = Taxi

  #taxi-map[
    A passenger waits at one of four stands (Red, Green, Yellow and Blue) and wants to go to another.
    The map marks each stand with its first letter, and each wall with
    #if in-notebook [a bar, `|`] else [a thick line]. A *state* is one
    integer. It encodes the taxi's cell, the passenger's place (a stand, or on board) and the
    destination. There are #taxi.states states, and an episode can start in #taxi.starts of them.

    The *actions* are #taxi.actions.enumerate().map(((number, name)) => [#number~#name]).join(", ").
    The *reward* is +20 for a delivery, −10 for an illegal pick-up or drop-off, and −1 for any other
    step. The *time limit* is #taxi.time_limit steps. The best possible policy earns
    #n(taxi.best, digits: 3) on average.
  ]

  #if world == "rainy-taxi" [
    *It is raining.* A move goes in the chosen direction with probability 0.8. The taxi skids to its
    left with probability 0.1, and to its right with probability 0.1. A skid into a wall leaves the
    taxi where it is. A move straight into a wall never skids, and neither does a pick-up or a
    drop-off. This is Gymnasium's `gym.make("Taxi-v4", is_rainy=True)`.
  ]

  #if takes("env") [
    ```python
    state, info = env.reset()
    next_state, reward, terminated, truncated, info = env.step(action)
    ```

    An episode ends when `terminated` or `truncated` is true, but the two mean different things.
    `terminated` means that the task is over, so nothing more can be earned. `truncated` means only
    that the time ran out, so the state that was reached still has its value. If both are true, the
    step terminated.

    #panel("Old Gym code.", rgb("#d55e00"))[
      Many tutorials were written for the retired `gym` package, and their code no longer runs.
      #table(
        columns: (auto, 1fr),
        table.header[Old][Now],
        `import gym`, `import gymnasium as gym`,
        `gym.make("Taxi-v2")`, [`gym.make("Taxi-v4")`; inside a loop, use the `env` that you are given],
        `state = env.reset()`, `state, info = env.reset()`,
        `s, r, done, info = env.step(a)`, `s, r, terminated, truncated, info = env.step(a)`,
      )
    ]
  ]

  = The rules

  Code that keeps these rules, and the rules in each part, is right, however it is written.

  #enum(..(
    if takes("v") or takes("alpha") [
      A table of values is a NumPy array of float64. A table of action values has a row for each
      state and a column for each action. The caller gives you each table, with any starting values.
    ],
    if takes("alpha") [
      An update changes its table *in place*. It changes only the entries that its part names, and
      the rows of terminal states are no exception. What an update returns is ignored. The step size
      `alpha` ($alpha$) is above 0, and `gamma` ($gamma$) is the discount.
    ],
    if takes("terminated") [
      A step that `terminated` has no future value, whatever the table holds for the state that it
      reached. A step that was only `truncated` ends the episode, but a target that uses the next
      state's value still uses it. Using that estimate is called _bootstrapping_.
    ],
    if takes("env") [
      A function that takes `env` is a _loop_. It plays exactly `episodes` episodes. Unless its part
      says otherwise, it returns a list with each episode's total reward, not discounted.
      #if takes("epsilon") [
        In a loop, `epsilon` is a function: episode $k$, counted from 0, uses `epsilon(k)`.
      ]
    ],
    if takes("env") [
      `env` is a seeded Gymnasium environment with discrete spaces. It is *not always Taxi*: its size
      and time limit vary, and its steps can be random. Learn only through `reset` and `step`, from
      the varied starts that `reset` gives. Do not use the action mask.
    ],
    if takes("env") [
      An episode is a `reset` followed by at least one `step`. You may make spare resets, vary the
      seed, call `render` or `close`, and call a function that you are given more often than you need
      to, unless its part says otherwise.
    ],
    if takes("rng") [
      `rng` is a `numpy.random.Generator`, with `rng.random()`, `rng.integers(n)` and `rng.choice`.
      You may use another source of randomness.
    ],
    [
      Rewards can be integers. You may return any kind of sequence for a list, and any kind of integer
      for an action. A number is right if it is within about $10^(-9)$ of the exact value.
    ],
  ).filter(rule => rule != none))

  #if in-notebook [Run the next cell. It holds the imports that the functions need.]
]

#let taxi-run(name, run) = par[
  *On Taxi.* The grader calls #raw(name) with $alpha = #n(run.alpha)$ and $gamma = #n(run.gamma)$#for (key, value) in run.extra [, with #raw(key) set to #value].
  Every value starts at #n(run.initial_value).
  #if run.epsilon != none {
    let (start, end, over) = run.epsilon
    if start == end [$epsilon$ is always #n(start).]
    else [$epsilon$ goes in a straight line from #n(start) to #n(end) by episode #count(over), and stays there.]
  }
  The threshold is
  #if run.epsilon == none [an error of at most] else [a return of at least] #n(run.threshold), within
  #some(run.episodes, "episode")#if run.steps != none [ and #some(run.steps, "step")].
]

#for part in data.parts {
  section("part-" + str(part.number))[
    #heading[Part #part.number: #part.title#if part.given [ (given)] else if part.bonus [ (extra credit)]]

    #if part.given [
      This part is handed out already written, and it has no points. Read it, and use it in your code.
      #if in-notebook [Run its cells, and keep them in the notebook.]
    ] else if part.bonus [
      This part is extra credit. Its points are above the total, so you can earn full marks without it.
    ]

    #if not in-notebook and part.functions != () {
      raw(part.functions.map(each => each.name + "(" + each.takes.join(", ") + ")").join("\n"), block: true)
    }

    #include "parts/" + part.id + "/page.typ"

    #if part.loop != none and part.loop in runs and not part.given { taxi-run(part.loop, runs.at(part.loop)) }
  ]
}

#section("scoring")[
  = How it is scored

  #let kinds = (
    exact: [One function gives the right answers. If it is random, it has the right distribution.],
    loop: [
      On small environments, your loop chose its actions and changed its table as the algorithm must,
      for the steps that it took. The totals that it returns have a check of their own.
    ],
    taxi: [
      On Taxi, with your own functions alone, your code reaches the goal that its part states.
      #if has-kind("loop") [
        A loop with a threshold must first pass its check of acting and learning, and its table must be
        the algorithm's result for the steps that it took.
      ]
    ],
  )
  #terms(..kinds.pairs().filter(((kind, _)) => has-kind(kind)).map(pair => terms.item(..pair)))

  One mistake costs points once. A wrong or missing function loses its own
  points#if has-kind("taxi") [, and any Taxi points that it spoils].
  #if has-kind("loop") [
    If a loop fails only because it calls that function, Gradescope tries the loop again with a right
    version, and the loop keeps its other points.
  ]
  Any other function gets this help only where its part says so.

  #let when = (after_due_date: "shown after the due date", after_published: "shown with the grades", hidden: "not shown")
  #table(
    columns: (auto, 1fr, auto, auto), align: (left, left, left, right),
    table.header[Check][What it tests][Kind][Points],
    ..for check in checks {
      let notes = (
        if is-bonus(check) { "extra credit" },
        when.at(check.at("visibility", default: "visible"), default: none),
      ).filter(note => note != none)
      let name = check.name + if notes != () { " (" + notes.join("; ") + ")" }
      (check.at("number", default: ""), name, check.extra_data.kind, n(check.max_score))
    },
  )

  #let scored = runs.pairs().filter(((name, _)) => graded(name)).map(((_, run)) => run)
  #if scored != () [
    The grader passes in the settings of each Taxi run, so there is nothing to tune.
    #if scored.any(run => run.epsilon != none) [
      A run's _return_ is the greedy policy's mean total reward over all #taxi.starts starts, not
      discounted. That policy takes the first best action, for at most #taxi.time_limit steps.
    ]
    #if scored.any(run => run.epsilon == none) [
      A run's _error_ is the root mean square error over all #taxi.starts starts, against the true
      discounted values of the given policy, which is an optimal one.
    ]
    #if world == "rainy-taxi" [
      The grader computes the exact expectation over all skids, so luck has no part in this measure.
    ]
    It is measured every #data.checkpoint episodes, and reaching the threshold once is enough. You get
    #some(limits.taxi_attempts, "attempt"), each with a new seed. If your loop passes only with our
    version of a helper, it gets one attempt, which
    ends early if #data.stuck episodes in a row hit the time limit.
  ]

  The time limits count CPU time. Your code is stopped if it uses #n(limits.stall_seconds) seconds
  without taking a step or returning, #n(limits.reply_seconds) seconds for one batch of calls or
  episodes, or #n(limits.total_seconds) seconds in all. A typical upload needs a few seconds. Your code
  may use #limits.memory_mb MB of memory. An upload may hold #limits.upload_mb MB and
  #count(limits.upload_files) files. Gradescope does not show what your code prints.

  #let policies = (
    if policy.late_percent_per_day > 0 [
      A late submission loses #n(policy.late_percent_per_day)% of the points that it earned for each
      day, or part of a day, after your own due date.
      #if policy.grace_minutes > 0 [
        There is a grace period of #some(policy.grace_minutes, "minute"), and the days count from its end.
      ]
    ],
    if policy.submissions_per_day != none [
      You may make #some(policy.submissions_per_day, "submission") in any 24 hours. A further one is
      not graded: your last results stand, and Gradescope tells you when to try again. A fault in the
      grader never uses up a submission.
    ],
    if policy.keep_best [Your best score counts#if policy.late_percent_per_day > 0 [, after any late penalty]. A later submission cannot lower it.],
  ).filter(each => each != none)
  #if policies != () [
    = Submitting

    #list(..policies)
  ]

  #if in-notebook [
    The next cell runs every check. To run one, and see what your code prints, use
    #raw("check(\"" + data.first_check + "\", prints=True)").
  ]
]

// Text between backticks in a question is code.
#let with-code(text) = text.split("`").enumerate().map(((i, piece)) => if calc.odd(i) { raw(piece) } else { piece }).join()

#if data.experiments != () or data.watched != () {
  section("experiments")[
    = See it learn

    #if data.watched != () and in-notebook [
      The next cell makes a page from a run of your own loop, right or wrong. It shows the values on the
      map as they change, and the numbers of each update.
    ] else if data.watched != () [
      #if data.drives [`python watch.py` shows your taxi driving.]
      `python watch.py --page` writes a page from a run of
      your own loop, right or wrong. It shows the values on the map as they change, and the numbers of
      each update. `python watch.py --drive` lets you steer, and shows what your update does at each key.
    ]

    #if data.experiments != () [
      #if in-notebook [Each experiment below runs on your functions, and draws a figure.
        `help(lab.show)` explains how to try settings of your own.] else [
        `python experiments.py` runs the experiments below on your functions, and draws them in `figures/`.
      ]
      Look at each figure, and test your understanding on its questions. They are not graded.
    ]
  ]
  for (name, question) in data.experiments {
    section("experiment-" + name, par[*#name.* #with-code(question)])
  }
}
