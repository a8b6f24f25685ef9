/* hpdlc includes this file when ccache has it preprocess a source. The word __TIME__ keeps ccache from its
   direct mode, which would reuse an object without asking hpdlc which compiler is underneath today. */
