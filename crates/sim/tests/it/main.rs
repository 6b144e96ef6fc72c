mod autonomy;
