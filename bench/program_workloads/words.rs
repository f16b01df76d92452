// Something for rustc to compile: generics over the standard collections, and threads.
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::mpsc;
use std::thread;

fn summarise<T: Ord + Hash + Clone + Debug + Send + 'static>(make: fn(u32) -> T) {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || (0..1000).map(make).try_for_each(|item| sender.send(item)));
    let mut items: Vec<T> = receiver.iter().collect();
    items.sort();
    let mut counts = HashMap::new();
    for item in &items {
        *counts.entry(item.clone()).or_insert(0) += 1;
    }
    let ordered: BTreeMap<_, _> = counts.into_iter().collect();
    let distinct: BTreeSet<_> = items.iter().cloned().collect();
    let largest: VecDeque<_> = BinaryHeap::from(items).into_sorted_vec().into();
    println!("{:?} {:?} {:?}", ordered, distinct, largest.back());
}

fn main() {
    summarise(|number| number % 7);
    summarise(|number| format!("w{}", number % 11));
    summarise(|number| (number % 3 == 0, vec![number as u8 % 5]));
}
