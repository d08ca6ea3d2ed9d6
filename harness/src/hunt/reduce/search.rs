//! Runs every pass until none makes the case smaller.
//!
//! Candidates are tried side by side, and the first in a pass's order that holds is taken.

use std::collections::{HashSet, VecDeque};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::Instant;

use super::draft::{Bounds, Change, Draft};
use super::offer::{Flow, GO_ON, Offer, Rank};
use super::screen::Screen;
use super::trial::{Accepted, Trial};
use crate::digest::Digest;
use crate::error::Error;
use crate::suite::Case;

/// As much as the main thread has, on which the original was compiled.
const STACK_BYTES: usize = 16 << 20;
/// How many candidates wait for each job. Most are rejected at once.
const QUEUE: usize = 4;

type Judged = Result<Option<Accepted>, Error>;

/// Why a search ended before it had tried everything.
pub(super) enum Halt {
    OutOfTime,
    Error(Error),
}

/// Hears of each smaller case, with the name of the pass that found it.
pub(super) type Listener<'a> = dyn FnMut(&'static str, &Accepted) -> Result<(), Error> + 'a;

struct Candidate {
    draft: Draft,
    case: Case,
    /// Its sender is dropped once the answer is of no use.
    wanted: Weak<()>,
    answer: Sender<Judged>,
}

struct Waiting {
    rank: Rank,
    text: Digest,
    answer: Receiver<Judged>,
    _wanted: Arc<()>,
}

pub(super) fn search(
    trial: &Trial<'_>,
    best: &mut Accepted,
    jobs: usize,
    deadline: Option<Instant>,
    listener: &mut Listener<'_>,
) -> Result<(), Halt> {
    let (queue, candidates) = channel::<Candidate>();
    let candidates = Mutex::new(candidates);
    let judge = || {
        let mut screen = Screen::new();
        let next = || candidates.lock().unwrap_or_else(PoisonError::into_inner).recv();
        while let Ok(Candidate { draft, case, wanted, answer }) = next() {
            if wanted.strong_count() > 0 {
                _ = answer.send(trial.judge(draft, &case, &mut screen));
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..jobs {
            let started = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, judge);
            started.map_err(|error| Halt::Error(Error::Spawn(error)))?;
        }
        let bounds = if trial.referee.is_some() { Bounds::Checked } else { Bounds::Unchecked };
        Search { queue, room: jobs * QUEUE, deadline, tried: HashSet::new(), best, listener, gains: 0 }.run(bounds)
    })
}

struct Search<'a, 'b> {
    queue: Sender<Candidate>,
    room: usize,
    deadline: Option<Instant>,
    tried: HashSet<Digest>,
    best: &'a mut Accepted,
    listener: &'a mut Listener<'b>,
    gains: usize,
}

impl Search<'_, '_> {
    fn run(mut self, bounds: Bounds) -> Result<(), Halt> {
        self.tried.extend(self.best.draft.text(None, &[]).map(Digest::of));
        loop {
            let before = self.gains;
            [Change::Commands(bounds), Change::Sizes, Change::Resources]
                .into_iter()
                .try_for_each(|it| self.change(it))?;
            // A later stage goes first, as it then needs less of the one before it.
            let shaders = Vec::from_iter(self.best.draft.shaders().iter().rev().map(|shader| (shader.0, shader.1)));
            for (number, language) in shaders {
                for &(name, pass) in language.passes() {
                    self.pass(name, &|draft, offer| {
                        let Some((_, _, code)) = draft.shaders().into_iter().find(|it| it.0 == number) else {
                            return GO_ON;
                        };
                        offer.converting(|code| Some(draft.with_shader(number, code)), |offer| pass(code, offer))
                    })?;
                }
                self.change(Change::Resources)?;
            }
            self.pass("interfaces", &|draft, offer| draft.without_shared_declarations(offer))?;
            self.change(Change::Data(bounds))?;
            if self.gains == before {
                return Ok(());
            }
        }
    }

    fn change(&mut self, change: Change) -> Result<(), Halt> {
        self.pass(change.name(), &|draft, offer| draft.change(change, offer))
    }

    fn pass(&mut self, name: &'static str, pass: &dyn Fn(&Draft, &mut Offer<'_, Draft>) -> Flow) -> Result<(), Halt> {
        let mut from = Rank::default();
        loop {
            let (draft, mut waiting, mut ending) = (self.best.draft.clone(), VecDeque::new(), Ok(None));
            let take = &mut |rank, candidate| {
                self.submit(rank, candidate, &mut waiting);
                ending = self.collect(&mut waiting, self.room);
                if matches!(ending, Ok(None)) { GO_ON } else { Flow::Break(()) }
            };
            if pass(&draft, &mut Offer { from, take }).is_continue() {
                ending = self.collect(&mut waiting, 1);
            }
            let Some((rank, accepted)) = ending? else { return Ok(()) };
            // Those that were overtaken have not had their trial.
            waiting.into_iter().for_each(|overtaken| _ = self.tried.remove(&overtaken.text));
            (self.listener)(name, &accepted).map_err(Halt::Error)?;
            (*self.best, from, self.gains) = (accepted, rank, self.gains + 1);
        }
    }

    fn submit(&mut self, rank: Rank, draft: Draft, waiting: &mut VecDeque<Waiting>) {
        let Some(case) = draft.case(None) else { return };
        let text = Digest::of(case.text.as_deref().unwrap_or_default());
        if self.tried.insert(text) {
            let ((sender, answer), wanted) = (channel(), Arc::new(()));
            _ = self.queue.send(Candidate { draft, case, wanted: Arc::downgrade(&wanted), answer: sender });
            waiting.push_back(Waiting { rank, text, answer, _wanted: wanted });
        }
    }

    /// Takes answers in order, until one holds or fewer than `room` are left to wait for.
    fn collect(&self, waiting: &mut VecDeque<Waiting>, room: usize) -> Result<Option<(Rank, Accepted)>, Halt> {
        loop {
            crate::run::check_interrupt().map_err(Halt::Error)?;
            if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Halt::OutOfTime);
            }
            let Some(first) = (waiting.len() >= room).then(|| waiting.pop_front()).flatten() else { return Ok(None) };
            if let Some(accepted) = first.answer.recv().unwrap_or(Ok(None)).map_err(Halt::Error)? {
                return Ok(Some((first.rank, accepted)));
            }
        }
    }
}
