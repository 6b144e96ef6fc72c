mod autonomy;
mod bench;
mod faults;
mod fleets;
mod honesty;
mod repeating;
mod stress;
