import { Component, type ReactNode } from 'react';
import { Failure } from '../ui/states.tsx';

interface Props {
  /** When this changes, the page gets another chance. */
  resetOn: string;
  children: ReactNode;
}

/** A record that one view cannot draw must not blank the whole application. */
export class Boundary extends Component<Props, { error?: Error | undefined }> {
  override state: { error?: Error | undefined } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate({ resetOn }: Props): void {
    if (resetOn !== this.props.resetOn && this.state.error) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return <Failure error={new Error(`This is a fault in Inquest; please report it. ${error.message}`)} />;
  }
}
