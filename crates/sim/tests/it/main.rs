mod autonomy;
mod bench;
mod control;
mod faults;
mod fleets;
mod honesty;
mod repeating;
mod stress;
