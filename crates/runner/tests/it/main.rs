mod names;
mod pacer;
