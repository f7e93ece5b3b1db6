//! Decides what has changed, and stages it.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use twox_hash::XxHash3_64;

use super::convert::{self, Output, digest_of};
use super::manifest::{Manifest, Record};
use super::{Action, Driver, Item, Job, Problems, Report, Target};
use crate::pool::parallel_map;
use crate::storage::NoHost;
use crate::{format, path};

/// How many results of `build` are held in memory before they are staged.
const BUILD_BATCH: usize = 32;

const STOPPED: &str = "packing was stopped";

/// An item's record, and its new output unless the previous one stays.
type Outcome<T> = Result<(Record, Option<<T as Target>::Staged>), String>;

struct Run<'a, T> {
    job: &'a Job,
    target: &'a T,
    old: Manifest,
    is_stopped: AtomicBool,
}

pub fn run<T: Target>(job: &Job, target: &T, driver: &dyn Driver) -> Result<Report, Problems> {
    let old = target.previous().map(Manifest::read).unwrap_or_default();
    let run = Run { job, target, old, is_stopped: false.into() };
    let done = Cell::new(0);
    let tick = |item: &Item| {
        done.set(done.get() + 1);
        if !run.is_stopped() && !driver.progress(done.get(), &item.name) {
            run.is_stopped.store(true, Ordering::Relaxed);
        }
    };
    let (to_build, others): (Vec<_>, Vec<_>) =
        job.items.iter().partition(|item| item.action == Action::Build);
    let mut outcomes =
        parallel_map(job.threads, &others, |item| run.convert(item), |at, _| tick(others[at]));
    for batch in to_build.chunks(BUILD_BATCH) {
        outcomes.extend(run.build(batch, driver, &tick));
    }
    if run.is_stopped() {
        return Err(vec![STOPPED.to_owned()]);
    }
    run.finish(outcomes)
}

fn recipe_of(item: &Item) -> u64 {
    let library = format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), format::VERSION, item.action);
    XxHash3_64::oneshot(&[library.as_bytes(), &item.recipe].concat())
}

impl<T: Target> Run<'_, T> {
    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    /// The item's old record, if nothing that went into it has changed and its output is intact.
    fn still_good(&self, item: &Item, digest: impl Fn(&str) -> Option<u64>) -> Option<Record> {
        let record = self.old.find(&item.name).filter(|_| !self.job.force)?;
        let is_good = record.recipe == recipe_of(item)
            && record.inputs.iter().all(|(input, old)| digest(input) == Some(*old))
            && digest_of(self.target.previous()?, &item.name, &NoHost) == Some(record.output);
        is_good.then(|| record.clone())
    }

    fn convert(&self, item: &Item) -> Outcome<T> {
        let source = &self.job.source;
        if self.is_stopped() {
            return Err(STOPPED.to_owned());
        }
        match self.still_good(item, |input| digest_of(source, input, &NoHost)) {
            Some(record) => Ok((record, None)),
            None => self.stage(item, &convert::convert(source, item)?),
        }
    }

    fn build(&self, batch: &[&Item], driver: &dyn Driver, tick: &dyn Fn(&Item)) -> Vec<Outcome<T>> {
        let (mut outcomes, mut changed) = (Vec::new(), Vec::new());
        for &item in batch.iter().take_while(|_| !self.is_stopped()) {
            match self.still_good(item, |input| driver.digest(input)) {
                Some(record) => {
                    outcomes.push(Ok((record, None)));
                    tick(item);
                }
                None => changed.push(item),
            }
        }
        driver.prepare(&changed.iter().map(|item| item.name.as_str()).collect::<Vec<_>>());
        let mut outputs = Vec::new();
        for item in changed.into_iter().take_while(|_| !self.is_stopped()) {
            match driver.build(&item.name).and_then(|built| convert::seal(&item.name, built)) {
                Ok(output) => outputs.push((item, output)),
                Err(problem) => outcomes.push(Err(problem)),
            }
            tick(item);
        }
        let stage = |(item, output): &(&Item, Output)| self.stage(item, output);
        outcomes.extend(parallel_map(self.job.threads, &outputs, stage, |_, _| {}));
        outcomes
    }

    fn stage(&self, item: &Item, output: &Output) -> Outcome<T> {
        let name = &item.name;
        if let Some(own) = &self.job.own_name
            && let Some((input, _)) =
                output.inputs.iter().find(|(input, _)| path::strip_folder(input, own).is_some())
        {
            return Err(format!("{name}: it needs {input}, which the target would overwrite"));
        }
        let record = Record {
            name: name.clone(),
            recipe: recipe_of(item),
            inputs: output.inputs.clone(),
            output: convert::digest(name, &output.bytes)?,
        };
        Ok((record, Some(self.target.stage(name, output.bytes.clone())?)))
    }

    fn finish(&self, outcomes: Vec<Outcome<T>>) -> Result<Report, Problems> {
        let (mut good, mut problems) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            match outcome {
                Ok(made) => good.push(made),
                Err(problem) => problems.push(problem),
            }
        }
        if !problems.is_empty() {
            problems.sort();
            problems.dedup();
            return Err(problems);
        }
        good.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        let (records, staged): (Vec<_>, Vec<_>) = good.into_iter().unzip();
        let packed = staged.iter().flatten().count();
        let unchanged = staged.len() - packed;
        let new = Manifest { records, retired: Vec::new() };
        Ok(Report { packed, unchanged, removed: self.target.commit(&self.old, new, staged)? })
    }
}
